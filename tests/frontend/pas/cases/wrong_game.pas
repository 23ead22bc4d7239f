.info ;pexgraph game skyrim 4.0
.endInfo
.objectTable
  .object Door
    .stateTable
      .state
        .function Run
          .code
            IS n n Int
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
