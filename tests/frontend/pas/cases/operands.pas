.info now
  .source Door.psc
  .user 3
  .computer "a" "b"
  .compileTime today
  .modifyTime
.endInfo now
.userFlagsRef
  .flag hidden
  .flag hidden 256
  .flag "hidden" 0
.endUserFlagsRef
.objectTable
  .object Door Quest Form
    .userFlags -1
    .userFlags 2
    .variableTable
      .variable knocks 3
      .endVariable
      .variable open Bool
        .initialValue flags(0x01)
        .docString "Whether it is open"
      .endVariable
    .endVariableTable
    .stateTable
      .state
        .function Run global
          .return True ;pexgraph exact .return bool(0x02)
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
