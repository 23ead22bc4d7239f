.objectTable
  .object Door
    .stateTable
      .state
        .function Run
          .code
            IADD n 1
            RETURN 1 2
            CALLSTATIC Debug Trace
            ASIGN n 1
            RETURN 2147483648
            RETURN flags(0x01)
            NOOP ;@line 65536
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
