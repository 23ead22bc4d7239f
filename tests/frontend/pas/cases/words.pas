.objectTable
  .object Door
    .stateTable
      .state
        .function Run
          .code
            RETURN "open
            RETURN "a"b"
            RETURN "C:\Games"
            RETURN “hi”
            RETURN 1,5
            ASSIGN n, 1
            top：
            // note
            RETURN 1e999
            RETURN bool(0x100)
            "text"
            NOOP .endCode
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
