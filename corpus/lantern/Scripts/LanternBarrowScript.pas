.info ;pexgraph game skyrim
  .source "LanternBarrowScript.psc"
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
  .object LanternBarrowScript ReferenceAlias
    .userFlags 0
    .docString "The trigger at the door of the barrow."
    .autoState
    .variableTable
    .endVariableTable
    .propertyTable
    .endPropertyTable
    .stateTable
      .state
        .function GetState
          .userFlags 0
          .docString ""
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
          .docString ""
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
        .function OnTriggerEnter
          .userFlags 0
          .docString ""
          .return None
          .paramTable
            .param akActionRef ObjectReference
          .endParamTable
          .localTable
            .local ::temp0 Quest
            .local ::temp1 Bool
            .local ::temp2 Actor
            .local ::temp3 ObjectReference
            .local ::temp4 Int
            .local ::temp5 Bool
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLSTATIC Game GetPlayer ::temp2 ;@line 5
            CAST ::temp3 ::temp2 ;@line 5
            COMPAREEQ ::temp1 akActionRef ::temp3 ;@line 5
            CAST ::temp1 ::temp1 ;@line 5
            JUMPF ::temp1 label0 ;@line 5
            CALLMETHOD GetOwningQuest self ::temp0 ;@line 5
            CALLMETHOD GetStage ::temp0 ::temp4 ;@line 5
            COMPAREEQ ::temp5 ::temp4 20 ;@line 5
            CAST ::temp1 ::temp5 ;@line 5
          label0:
            JUMPF ::temp1 label1 ;@line 5
            CALLSTATIC Debug Notification ::NoneVar "Somewhere under the hill, a page turns." ;@line 6
            CALLMETHOD GetOwningQuest self ::temp0 ;@line 7
            CALLMETHOD SetStage ::temp0 ::temp1 30 ;@line 7
            JUMP label1 ;@line 7
          label1:
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
