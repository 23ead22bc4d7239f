ScriptName TollBridge extends Quest
{The keeper of a bridge asks five gold of whoever crosses.}

Message Property BellQuestion Auto
Message Property CustomsMenu Auto
ObjectReference Property Gate Auto
Message Property GateMenu Auto
MiscObject Property Gold Auto
Message Property HaggleMenu Auto
GlobalVariable Property HasHaggled Auto
Message Property LanternQuestion Auto
GlobalVariable Property LightsLantern Auto
GlobalVariable Property RingsBell Auto

Int crossings = 0

Function Approach()
    While !Gate.Is3DLoaded()
        Utility.Wait(0.5)
    EndWhile
    If GetStage() < 10
        Debug.MessageBox("A keeper steps out of the toll house.")
        SetStage(10)
    EndIf
    ShowGateMenu()
EndFunction

Function ShowGateMenu()
    Int choice = GateMenu.Show(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    If choice == 0
        Pay()
    ElseIf choice == 1
        ShowHaggleMenu()
    ElseIf choice == 2
        ShowCustomsMenu()
    EndIf
EndFunction

Function Pay()
    If Game.GetPlayer().GetItemCount(Gold) >= 5
        Game.GetPlayer().RemoveItem(Gold, 5, False, None)
        Cross()
    Else
        Debug.MessageBox("Your purse is too light.")
        ShowGateMenu()
    EndIf
EndFunction

Function ShowHaggleMenu()
    If HaggleMenu.Show(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0) == 0
        HasHaggled.SetValue(1)
        If Utility.RandomInt(1, 100) <= 40
            Debug.MessageBox("The keeper wipes away a tear.")
            Cross()
            Return
        EndIf
        Debug.MessageBox("The keeper has heard that one before.")
    EndIf
    ShowGateMenu()
EndFunction

Function ShowCustomsMenu()
    Int choice = CustomsMenu.Show(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    If choice == 0
        Toggle(BellQuestion, RingsBell)
        ShowCustomsMenu()
    ElseIf choice == 1
        Toggle(LanternQuestion, LightsLantern)
        ShowCustomsMenu()
    Else
        ShowGateMenu()
    EndIf
EndFunction

Function Toggle(Message question, GlobalVariable setting)
    Int choice = question.Show(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    If choice == 0
        setting.SetValueInt(1)
    ElseIf choice == 1
        setting.SetValueInt(0)
    EndIf
EndFunction

Function Cross()
    crossings += 1
    If RingsBell.GetValueInt() == 1
        Debug.Notification("A bell rings across the water.")
    EndIf
    Debug.MessageBox("The gate swings open.")
    SetStage(20)
    GotoState("Open")
EndFunction

State Open
    Function Approach()
        Debug.Notification("The keeper waves you through.")
        crossings += 1
    EndFunction
EndState
