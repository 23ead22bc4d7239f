.info ;pexgraph game skyrim
  .source "QF_LanternPages_00000800.psc"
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
  .object QF_LanternPages_00000800 Quest
    .userFlags 1
    .docString ""
    .autoState
    .variableTable
      .variable ::Alias_Orm_var ReferenceAlias
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::Quarrel_var Scene
        .userFlags 0
        .initialValue None
      .endVariable
    .endVariableTable
    .propertyTable
      .property Alias_Orm ReferenceAlias auto
        .userFlags 0
        .docString ""
        .autoVar ::Alias_Orm_var
      .endProperty
      .property Quarrel Scene auto
        .userFlags 0
        .docString ""
        .autoVar ::Quarrel_var
      .endProperty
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
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLMETHOD SetObjectiveDisplayed self ::NoneVar 10 True False ;@line 13
          .endCode
        .endFunction
        .function Fragment_1
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLMETHOD SetObjectiveCompleted self ::NoneVar 10 True ;@line 21
            CALLMETHOD SetObjectiveDisplayed self ::NoneVar 20 True False ;@line 22
          .endCode
        .endFunction
        .function Fragment_2
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp0 ObjectReference
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLMETHOD SetObjectiveCompleted self ::NoneVar 20 True ;@line 30
            CALLMETHOD GetReference ::Alias_Orm_var ::temp0 ;@line 31
            CALLMETHOD Enable ::temp0 ::NoneVar False ;@line 31
            CALLMETHOD SetObjectiveDisplayed self ::NoneVar 30 True False ;@line 32
          .endCode
        .endFunction
        .function Fragment_3
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLMETHOD SetObjectiveCompleted self ::NoneVar 30 True ;@line 40
            CALLMETHOD Start ::Quarrel_var ::NoneVar ;@line 41
          .endCode
        .endFunction
        .function Fragment_4
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLMETHOD SetObjectiveDisplayed self ::NoneVar 50 True False ;@line 49
          .endCode
        .endFunction
        .function Fragment_5
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLMETHOD SetObjectiveCompleted self ::NoneVar 50 True ;@line 57
            CALLMETHOD Stop self ::NoneVar ;@line 58
          .endCode
        .endFunction
        .function Fragment_6
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::NoneVar None
          .endLocalTable
          .code
            CALLMETHOD SetObjectiveCompleted self ::NoneVar 50 True ;@line 66
            CALLMETHOD Stop self ::NoneVar ;@line 67
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
