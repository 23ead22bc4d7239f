.info ;pexgraph game skyrim
  .source "SF_LanternBedtime_00000803.psc"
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
  .object SF_LanternBedtime_00000803 Scene
    .userFlags 1
    .docString ""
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
        .function Fragment_0
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp0 Quest
            .local ::temp1 Bool
          .endLocalTable
          .code
            CALLMETHOD GetOwningQuest self ::temp0 ;@line 8
            CALLMETHOD SetStage ::temp0 ::temp1 110 ;@line 8
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
