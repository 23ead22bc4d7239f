.objectTable
  .object Door
    .stateTable
      .state
        .function Run
          .locaTable
            .local n Int
          .endLocalTable
          .zzz
          ; After a line that is dropped.
          code
          .code
            IADD n 1
          .endCod
        .endFunction,
      .endState
    .endStateTable
  .endObject
.endObjectTable
