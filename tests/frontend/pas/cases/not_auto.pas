.objectTable
  .object Door
    .propertyTable
      .property A Int
        .autoVar ::A_var
      .endProperty
    .endPropertyTable
  .endObject
.endObjectTable
