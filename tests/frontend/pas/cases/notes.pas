.objectTable
  .object Door
    .stateTable
      .state
        .function Run
          .code
            NOOP ;pexgraph game skyrym
            NOOP ;pexgraph layout {"unused":[-1]}
            RETURN 1 ;pexgraph exact RETURN 1 flags(0x01)
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
