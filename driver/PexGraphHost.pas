; Shows a compiled story in Skyrim, in message boxes made by SkyMessage (the SKSE library Papyrus MessageBox).
; The tests give its code a compiler's shape, so each loop has one way out, and hold PexGraphHost.pex to the result.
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
            .local ::NoneVar None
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
            COMPARELT ::temp0 ::temp1 0
            JUMPF ::temp0 done
            ; The game's own box will do for a line. Its clock stands still until that is closed.
            CALLSTATIC Debug MessageBox ::NoneVar text
            CALLSTATIC Utility Wait ::NoneVar 0.1
          done:
          .endCode
        .endFunction
        .function Choose static
          .userFlags 0
          .docString "Returns the index of an enabled option, or -1000 to end the play."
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
            .local ::NoneVar None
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
            COMPARELT ::temp0 pressed 0
            JUMPF ::temp0 answered
            CALLSTATIC Debug MessageBox ::NoneVar "This story cannot go on without SKSE and the mod Papyrus MessageBox."
            ; A story that release 1 compiled asks again, and must leave the player time to save and quit.
            CALLSTATIC Utility Wait ::NoneVar 30.0
            RETURN -1000
          answered:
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
          .docString "Returns the index of the pressed button, among those that are not empty; -1 without the library."
          .return Int
          .paramTable
            .param body String
            .param buttons String[]
          .endParamTable
          .localTable
            .local ::temp0 Bool
            .local ::temp1 Int
            .local ::NoneVar None
            .local box Int
            .local looks Int
          .endLocalTable
          .code
            ; Not ShowArray, which waits for ever on the box 0 that it gets without the DLL.
          ask:
            COMPAREEQ ::temp0 box 0
            JUMPF ::temp0 look
            CALLSTATIC SkyMessage ShowArray_NonBlocking box body buttons
            COMPAREEQ ::temp0 box 0
            JUMPF ::temp0 look
            RETURN -1
          look:
            CALLSTATIC SkyMessage IsMessageResultAvailable ::temp0 box
            JUMPF ::temp0 unanswered
            CALLSTATIC SkyMessage GetResultIndex ::temp1 box True
            RETURN ::temp1
          unanswered:
            ; A box does not outlast a load, so every ten seconds one that is gone is shown again.
            IADD looks looks 1
            COMPARELT ::temp0 looks 100
            JUMPT ::temp0 pause
            ASSIGN looks 0
            CALLSTATIC UI IsMenuOpen ::temp0 "MessageBoxMenu"
            JUMPT ::temp0 pause
            CALLSTATIC SkyMessage IsMessageResultAvailable ::temp0 box
            JUMPT ::temp0 pause
            ASSIGN box 0
          pause:
            CALLSTATIC Utility WaitMenuMode ::NoneVar 0.1
            JUMP ask
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
