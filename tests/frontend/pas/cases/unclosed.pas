.objectTable
  .object Door
    .propertyGroupTable
      .propertyGroup Main
        .property A
    .endPropertyGroupTable
    .stateTable
      .state
        .function First
          .code
            NOOP
        .function Second
          .code
            IADD n 1
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
