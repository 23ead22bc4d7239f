.info ;pexgraph game skyrim
  .source "TIF__00000831.psc"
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
  .object TIF__00000831 TopicInfo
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
            .param akSpeakerRef ObjectReference
          .endParamTable
          .localTable
            .local ::temp0 Quest
            .local ::temp1 Bool
            .local ::temp2 Actor
            .local akSpeaker Actor
          .endLocalTable
          .code
            CAST ::temp2 akSpeakerRef ;@line 7
            ASSIGN akSpeaker ::temp2 ;@line 7
            CALLMETHOD GetOwningQuest self ::temp0 ;@line 9
            CALLMETHOD SetStage ::temp0 ::temp1 40 ;@line 9
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
