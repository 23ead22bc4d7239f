.objectTable
  .object Door
    .stateTable
      .state
        .function Run
          .code
            NOOP
