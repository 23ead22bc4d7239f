.info
  .compileTime 5 ;1970-01-01 00:00:05
  .user "me
.endInfo
.objectTable
  .object Door
    .autoState
  .endObject
.endObjectTable
