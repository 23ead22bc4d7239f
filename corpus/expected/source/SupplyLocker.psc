ScriptName SupplyLocker extends ObjectReference
{Hands out each ration while its stock lasts.}

Struct Ration
    Form Item
    {What is handed out}
    Int Stock = 3
EndStruct

Group Contents
    {What the locker holds}
    Ration[] Property Rations Auto Const Mandatory
EndGroup

Group Text CollapsedOnRef CollapsedOnBase
    Message Property EmptyMessage Auto Const
EndGroup

Event OnActivate(ObjectReference akActionRef)
    If !(akActionRef is Actor)
        Return
    EndIf
    Int index = 0
    While index < Rations.Length
        Ration entry = Rations[index]
        Int temp1 = entry.Stock
        If temp1 > 0
            entry.Stock = temp1 - 1
            akActionRef.AddItem(entry.Item, 1, False)
            Return
        EndIf
        index += 1
    EndWhile
    EmptyMessage.Show(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
EndEvent

Int Function StockOf(Form akItem)
    Int index = Rations.FindStruct("Item", akItem)
    If index < 0
        Return 0
    EndIf
    Return Rations[index].Stock
EndFunction
