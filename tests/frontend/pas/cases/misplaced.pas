.objectTable
  .object Door
    .guard DockGuard
    .endStruct
    Written by me
    .function Run
      .localTable
        .local n Int
      .code
        RETURN "its words are still read
      .endCode
    .endFunction
    .variable knocks Int
    .stateTable
    .endStateTable
  .endObject
.endObjectTable
.userFlags 0
