.info ;pexgraph game skyrim
  .source "TollBridge.psc"
  .modifyTime 1700000000
  .compileTime 1700000060
  .user ""
  .computer ""
.endInfo
.userFlagsRef
  .flag hidden 0
  .flag conditional 1
.endUserFlagsRef
.objectTable
  .object TollBridge Quest
    .userFlags 0
    .docString "The keeper of a bridge asks five gold of whoever crosses."
    .autoState
    .variableTable
      .variable ::GateMenu_var Message
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::HaggleMenu_var Message
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::CustomsMenu_var Message
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::BellQuestion_var Message
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::LanternQuestion_var Message
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::HasHaggled_var GlobalVariable
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::RingsBell_var GlobalVariable
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::LightsLantern_var GlobalVariable
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::Gold_var MiscObject
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::Gate_var ObjectReference
        .userFlags 0
        .initialValue None
      .endVariable
      .variable crossings Int
        .userFlags 0
        .initialValue 0
      .endVariable
    .endVariableTable
    .propertyTable
      .property GateMenu Message auto
        .userFlags 0
        .docString ""
        .autoVar ::GateMenu_var
      .endProperty
      .property HaggleMenu Message auto
        .userFlags 0
        .docString ""
        .autoVar ::HaggleMenu_var
      .endProperty
      .property CustomsMenu Message auto
        .userFlags 0
        .docString ""
        .autoVar ::CustomsMenu_var
      .endProperty
      .property BellQuestion Message auto
        .userFlags 0
        .docString ""
        .autoVar ::BellQuestion_var
      .endProperty
      .property LanternQuestion Message auto
        .userFlags 0
        .docString ""
        .autoVar ::LanternQuestion_var
      .endProperty
      .property HasHaggled GlobalVariable auto
        .userFlags 0
        .docString ""
        .autoVar ::HasHaggled_var
      .endProperty
      .property RingsBell GlobalVariable auto
        .userFlags 0
        .docString ""
        .autoVar ::RingsBell_var
      .endProperty
      .property LightsLantern GlobalVariable auto
        .userFlags 0
        .docString ""
        .autoVar ::LightsLantern_var
      .endProperty
      .property Gold MiscObject auto
        .userFlags 0
        .docString ""
        .autoVar ::Gold_var
      .endProperty
      .property Gate ObjectReference auto
        .userFlags 0
        .docString ""
        .autoVar ::Gate_var
      .endProperty
    .endPropertyTable
    .stateTable
      .state
        .function GetState
          .userFlags 0
          .docString "Gives the name of the current state"
          .return String
          .paramTable
          .endParamTable
          .localTable
          .endLocalTable
          .code
            RETURN ::State
          .endCode
        .endFunction
        .function GotoState
          .userFlags 0
          .docString "Enters the named state"
          .return None
          .paramTable
            .param newState String
          .endParamTable
          .localTable
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLMETHOD onEndState self ::NoneVar
            ASSIGN ::State newState
            CALLMETHOD onBeginState self ::NoneVar
          .endCode
        .endFunction
        .function Approach
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp0 Bool
            .local ::NoneVar None
            .local ::temp1 Int
            .local ::temp2 Bool
          .endLocalTable
          .code
          label0:
            CALLMETHOD Is3DLoaded ::Gate_var ::temp0 ;@line 18
            NOT ::temp0 ::temp0 ;@line 18
            JUMPF ::temp0 label1 ;@line 18
            CALLSTATIC Utility Wait ::NoneVar 0.5 ;@line 19
            JUMP label0 ;@line 19
          label1:
            CALLMETHOD GetStage self ::temp1 ;@line 21
            COMPARELT ::temp2 ::temp1 10 ;@line 21
            JUMPF ::temp2 label2 ;@line 21
            CALLSTATIC Debug MessageBox ::NoneVar "A keeper steps out of the toll house." ;@line 22
            CALLMETHOD SetStage self ::temp2 10 ;@line 23
            JUMP label2 ;@line 23
          label2:
            CALLMETHOD ShowGateMenu self ::NoneVar ;@line 25
          .endCode
        .endFunction
        .function ShowGateMenu
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp3 Int
            .local ::temp4 Bool
            .local ::NoneVar None
            .local ::temp5 Bool
            .local ::temp6 Bool
            .local choice Int
          .endLocalTable
          .code
            CALLMETHOD Show ::GateMenu_var ::temp3 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 ;@line 29
            ASSIGN choice ::temp3 ;@line 29
            COMPAREEQ ::temp4 choice 0 ;@line 30
            JUMPF ::temp4 label0 ;@line 30
            CALLMETHOD Pay self ::NoneVar ;@line 31
            JUMP label2 ;@line 31
          label0:
            COMPAREEQ ::temp5 choice 1 ;@line 32
            JUMPF ::temp5 label1 ;@line 32
            CALLMETHOD ShowHaggleMenu self ::NoneVar ;@line 33
            JUMP label2 ;@line 33
          label1:
            COMPAREEQ ::temp6 choice 2 ;@line 34
            JUMPF ::temp6 label2 ;@line 34
            CALLMETHOD ShowCustomsMenu self ::NoneVar ;@line 35
            JUMP label2 ;@line 35
          label2:
          .endCode
        .endFunction
        .function Pay
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp7 Actor
            .local ::temp8 Form
            .local ::temp9 Int
            .local ::temp10 Bool
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLSTATIC Game GetPlayer ::temp7 ;@line 40
            CAST ::temp8 ::Gold_var ;@line 40
            CALLMETHOD GetItemCount ::temp7 ::temp9 ::temp8 ;@line 40
            COMPAREGTE ::temp10 ::temp9 5 ;@line 40
            JUMPF ::temp10 label0 ;@line 40
            CALLSTATIC Game GetPlayer ::temp7 ;@line 41
            CAST ::temp8 ::Gold_var ;@line 41
            CALLMETHOD RemoveItem ::temp7 ::NoneVar ::temp8 5 False None ;@line 41
            CALLMETHOD Cross self ::NoneVar ;@line 42
            JUMP label1 ;@line 42
          label0:
            CALLSTATIC Debug MessageBox ::NoneVar "Your purse is too light." ;@line 44
            CALLMETHOD ShowGateMenu self ::NoneVar ;@line 45
          label1:
          .endCode
        .endFunction
        .function ShowHaggleMenu
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp11 Int
            .local ::temp12 Bool
            .local ::temp13 Float
            .local ::NoneVar None
            .local ::temp14 Int
            .local ::temp15 Bool
          .endLocalTable
          .code
            CALLMETHOD Show ::HaggleMenu_var ::temp11 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 ;@line 50
            COMPAREEQ ::temp12 ::temp11 0 ;@line 50
            JUMPF ::temp12 label1 ;@line 50
            CAST ::temp13 1 ;@line 51
            CALLMETHOD SetValue ::HasHaggled_var ::NoneVar ::temp13 ;@line 51
            CALLSTATIC Utility RandomInt ::temp14 1 100 ;@line 52
            COMPARELTE ::temp15 ::temp14 40 ;@line 52
            JUMPF ::temp15 label0 ;@line 52
            CALLSTATIC Debug MessageBox ::NoneVar "The keeper wipes away a tear." ;@line 53
            CALLMETHOD Cross self ::NoneVar ;@line 54
            RETURN None ;@line 55
            JUMP label0 ;@line 55
          label0:
            CALLSTATIC Debug MessageBox ::NoneVar "The keeper has heard that one before." ;@line 57
            JUMP label1 ;@line 57
          label1:
            CALLMETHOD ShowGateMenu self ::NoneVar ;@line 59
          .endCode
        .endFunction
        .function ShowCustomsMenu
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp16 Int
            .local ::temp17 Bool
            .local ::NoneVar None
            .local ::temp18 Bool
            .local choice Int
          .endLocalTable
          .code
            CALLMETHOD Show ::CustomsMenu_var ::temp16 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 ;@line 63
            ASSIGN choice ::temp16 ;@line 63
            COMPAREEQ ::temp17 choice 0 ;@line 64
            JUMPF ::temp17 label0 ;@line 64
            CALLMETHOD Toggle self ::NoneVar ::BellQuestion_var ::RingsBell_var ;@line 65
            CALLMETHOD ShowCustomsMenu self ::NoneVar ;@line 66
            JUMP label2 ;@line 66
          label0:
            COMPAREEQ ::temp18 choice 1 ;@line 67
            JUMPF ::temp18 label1 ;@line 67
            CALLMETHOD Toggle self ::NoneVar ::LanternQuestion_var ::LightsLantern_var ;@line 68
            CALLMETHOD ShowCustomsMenu self ::NoneVar ;@line 69
            JUMP label2 ;@line 69
          label1:
            CALLMETHOD ShowGateMenu self ::NoneVar ;@line 71
          label2:
          .endCode
        .endFunction
        .function Toggle
          .userFlags 0
          .docString ""
          .return None
          .paramTable
            .param question Message
            .param setting GlobalVariable
          .endParamTable
          .localTable
            .local ::temp19 Int
            .local ::temp20 Bool
            .local ::NoneVar None
            .local ::temp21 Bool
            .local choice Int
          .endLocalTable
          .code
            CALLMETHOD Show question ::temp19 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 ;@line 76
            ASSIGN choice ::temp19 ;@line 76
            COMPAREEQ ::temp20 choice 0 ;@line 77
            JUMPF ::temp20 label0 ;@line 77
            CALLMETHOD SetValueInt setting ::NoneVar 1 ;@line 78
            JUMP label1 ;@line 78
          label0:
            COMPAREEQ ::temp21 choice 1 ;@line 79
            JUMPF ::temp21 label1 ;@line 79
            CALLMETHOD SetValueInt setting ::NoneVar 0 ;@line 80
            JUMP label1 ;@line 80
          label1:
          .endCode
        .endFunction
        .function Cross
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp22 Int
            .local ::temp23 Int
            .local ::temp24 Bool
            .local ::NoneVar None
          .endLocalTable
          .code
            IADD ::temp22 crossings 1 ;@line 85
            ASSIGN crossings ::temp22 ;@line 85
            CALLMETHOD GetValueInt ::RingsBell_var ::temp23 ;@line 86
            COMPAREEQ ::temp24 ::temp23 1 ;@line 86
            JUMPF ::temp24 label0 ;@line 86
            CALLSTATIC Debug Notification ::NoneVar "A bell rings across the water." ;@line 87
            JUMP label0 ;@line 87
          label0:
            CALLSTATIC Debug MessageBox ::NoneVar "The gate swings open." ;@line 89
            CALLMETHOD SetStage self ::temp24 20 ;@line 90
            CALLMETHOD GotoState self ::NoneVar "Open" ;@line 91
          .endCode
        .endFunction
      .endState
      .state Open
        .function Approach
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::NoneVar None
            .local ::temp25 Int
          .endLocalTable
          .code
            CALLSTATIC Debug Notification ::NoneVar "The keeper waves you through." ;@line 96
            IADD ::temp25 crossings 1 ;@line 97
            ASSIGN crossings ::temp25 ;@line 97
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
