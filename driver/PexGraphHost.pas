; Shows a compiled story in Skyrim, in message boxes made by SkyMessage (the SKSE library Papyrus MessageBox).
; Its code is given a compiler's shape when it is loaded, so each loop has one way out.
.info ;pexgraph game skyrim
  .source "PexGraphHost.pas"
  .modifyTime 0
  .compileTime 0
  .user ""
  .computer ""
.endInfo
.userFlagsRef
  .flag hidden 0
  .flag conditional 1
.endUserFlagsRef
.objectTable
  .object PexGraphHost
    .userFlags 1
    .docString "Shows a compiled story to the player."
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
        .function Say static
          .userFlags 0
          .docString "Shows a line, and returns when it has been read. The speaker is empty for narration."
          .return None
          .paramTable
            .param speaker String
            .param text String
          .endParamTable
          .localTable
            .local ::temp0 Bool
            .local ::temp1 Int
            .local ::temp2 String
            .local buttons String[]
          .endLocalTable
          .code
            COMPAREEQ ::temp0 speaker ""
            JUMPT ::temp0 show
            STRCAT ::temp2 speaker ": "
            STRCAT text ::temp2 text
          show:
            ARRAYCREATE buttons 1
            ARRAYSETELEMENT buttons 0 "Continue"
            CALLSTATIC PexGraphHost ShowBox ::temp1 text buttons
          .endCode
        .endFunction
        .function Choose static
          .userFlags 0
          .docString "Returns the index of an enabled option."
          .return Int
          .paramTable
            .param prompt String
            .param options String[]
            .param enabled Bool[]
          .endParamTable
          .localTable
            .local ::temp0 Bool
            .local ::temp1 String
            .local ::temp2 Int
            .local total Int
            .local at Int
            .local filled Int
            .local pressed Int
            .local text String
            .local isPaged Bool
            .local buttons String[]
            .local meanings Int[]
          .endLocalTable
          .code
            ; A button cannot be greyed out, so disabled options are listed under the prompt.
            ARRAYLENGTH total options
          listNext:
            COMPARELT ::temp0 at total
            JUMPF ::temp0 firstPage
            ARRAYGETELEMENT ::temp0 enabled at
            JUMPT ::temp0 listed
            ARRAYGETELEMENT text options at
            STRCAT ::temp1 prompt "\n("
            STRCAT ::temp1 ::temp1 text
            STRCAT prompt ::temp1 ")"
          listed:
            IADD at at 1
            JUMP listNext
          firstPage:
            ASSIGN at 0
          page:
            ; Nine options and "More..." to a box. SkyMessage drops the buttons that stay empty.
            ARRAYCREATE buttons 10
            ARRAYCREATE meanings 10
            ASSIGN filled 0
          fillNext:
            COMPARELT ::temp0 at total
            JUMPF ::temp0 full
            COMPARELT ::temp0 filled 9
            JUMPT ::temp0 fits
            ARRAYGETELEMENT ::temp0 enabled at
            JUMPT ::temp0 full
          fits:
            ARRAYGETELEMENT ::temp0 enabled at
            JUMPF ::temp0 passed
            ARRAYGETELEMENT text options at
            COMPAREEQ ::temp0 text ""
            JUMPF ::temp0 named
            ASSIGN text "..."
          named:
            ARRAYSETELEMENT buttons filled text
            ARRAYSETELEMENT meanings filled at
            IADD filled filled 1
          passed:
            IADD at at 1
            JUMP fillNext
          full:
            COMPARELT ::temp0 at total
            JUMPF ::temp0 last
            ASSIGN isPaged True
          last:
            JUMPF isPaged ask
            ARRAYSETELEMENT buttons filled "More..."
          ask:
            CALLSTATIC PexGraphHost ShowBox pressed prompt buttons
            COMPARELT ::temp0 pressed filled
            JUMPT ::temp0 picked
            COMPARELT ::temp0 at total
            JUMPT ::temp0 page
            ASSIGN at 0
            JUMP page
          picked:
            ARRAYGETELEMENT ::temp2 meanings pressed
            RETURN ::temp2
          .endCode
        .endFunction
        .function Perform static
          .userFlags 0
          .docString "Gets stage and extension instructions, voices, hints and errors."
          .return None
          .paramTable
            .param op String
            .param argsJson String
          .endParamTable
          .localTable
            .local ::temp0 Bool
            .local ::NoneVar None
            .local ::temp1 String
          .endLocalTable
          .code
            STRCAT ::temp1 op " "
            STRCAT ::temp1 ::temp1 argsJson
            CALLSTATIC Debug Trace ::NoneVar ::temp1 0
            COMPAREEQ ::temp0 op "pexgraph:error"
            JUMPF ::temp0 done
            CALLSTATIC PexGraphHost Say ::NoneVar "The story has stopped" argsJson
          done:
          .endCode
        .endFunction
        .function ShowBox static
          .userFlags 0
          .docString "Returns the index of the button that was pressed, among those that are not empty."
          .return Int
          .paramTable
            .param body String
            .param buttons String[]
          .endParamTable
          .localTable
            .local ::temp0 Bool
            .local ::temp1 String
            .local ::NoneVar None
            .local answer String
            .local index Int
          .endLocalTable
          .code
          ask:
            CALLSTATIC SkyMessage ShowArray answer body buttons True 0.1 0.0
            ; The index comes as text. Anything else would cast to 0, and so answer in the player's place.
            CAST index answer
            CAST ::temp1 index
            COMPAREEQ ::temp0 ::temp1 answer
            JUMPF ::temp0 unanswered
            COMPARELT ::temp0 index 0
            JUMPT ::temp0 unanswered
            RETURN index
          unanswered:
            CALLSTATIC Debug Notification ::NoneVar "This story needs the mod Papyrus MessageBox."
            CALLSTATIC Utility Wait ::NoneVar 30.0
            JUMP ask
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
