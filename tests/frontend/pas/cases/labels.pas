.objectTable
  .object Door
    .stateTable
      .state
        .function Run
          .code
            again:
            AGAIN:
            top: NOOP
            done
            JUMP nowhere
            JUMP agian
            JUMP top
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
