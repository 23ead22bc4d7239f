.objectTable
  .object Door
    .propertyTable
      .property A Int auto
      .endProperty
      .property B Int
        .function fetch
        .endFunction
      .endProperty
    .endPropertyTable
  .endObject
.endObjectTable
