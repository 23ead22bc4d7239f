.info ;pexgraph game skyrim
  .source "LanternChoiceScript.psc"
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
  .object LanternChoiceScript ReferenceAlias
    .userFlags 0
    .docString "Asks who gets the lantern, and starts the ending."
    .autoState
    .variableTable
      .variable ::Question_var Message
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::Downhill_var Scene
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::Bedtime_var Scene
        .userFlags 0
        .initialValue None
      .endVariable
    .endVariableTable
    .propertyTable
      .property Question Message auto
        .userFlags 0
        .docString ""
        .autoVar ::Question_var
      .endProperty
      .property Downhill Scene auto
        .userFlags 0
        .docString ""
        .autoVar ::Downhill_var
      .endProperty
      .property Bedtime Scene auto
        .userFlags 0
        .docString ""
        .autoVar ::Bedtime_var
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
        .function OnActivate
          .userFlags 0
          .docString ""
          .return None
          .paramTable
            .param akActionRef ObjectReference
          .endParamTable
          .localTable
            .local ::temp0 Quest
            .local ::temp1 Int
            .local ::temp2 Bool
            .local ::temp3 Bool
            .local ::NoneVar None
            .local ::temp4 Bool
            .local button Int
          .endLocalTable
          .code
            CALLMETHOD GetOwningQuest self ::temp0 ;@line 9
            CALLMETHOD GetStage ::temp0 ::temp1 ;@line 9
            COMPAREEQ ::temp2 ::temp1 50 ;@line 9
            JUMPF ::temp2 label2 ;@line 9
            CALLMETHOD Show ::Question_var ::temp1 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 ;@line 10
            ASSIGN button ::temp1 ;@line 10
            COMPAREEQ ::temp3 button 0 ;@line 11
            JUMPF ::temp3 label0 ;@line 11
            CALLMETHOD Start ::Downhill_var ::NoneVar ;@line 12
            JUMP label1 ;@line 12
          label0:
            COMPAREEQ ::temp4 button 1 ;@line 13
            JUMPF ::temp4 label1 ;@line 13
            CALLMETHOD Start ::Bedtime_var ::NoneVar ;@line 14
            JUMP label1 ;@line 14
          label1:
            JUMP label2 ;@line 14
          label2:
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
