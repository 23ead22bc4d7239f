.info ;pexgraph game starfield
  .source "DockingBay.psc"
  .modifyTime 1700000000
  .compileTime 1700000060
  .user ""
  .computer ""
.endInfo
.userFlagsRef
  .flag hidden 0
  .flag conditional 1
  .flag default 2
  .flag collapsedonref 3
  .flag collapsedonbase 4
  .flag mandatory 5
.endUserFlagsRef
.objectTable
  .object DockingBay Quest
    .userFlags 0
    .docString "Counts the free berths, for ships that may arrive at once."
    .autoState
    .structTable
    .endStructTable
    .variableTable
      .variable freeBerths Int
        .userFlags 0
        .initialValue 2
      .endVariable
    .endVariableTable
    .guardTable
      .guard BerthGuard
    .endGuardTable
    .propertyTable
      .property IsFull Bool
        .userFlags 0
        .docString ""
        .function get
          .userFlags 0
          .docString ""
          .return Bool
          .paramTable
          .endParamTable
          .localTable
            .local ::temp0 Bool
          .endLocalTable
          .code
            LOCKGUARDS BerthGuard ;@line 8
            COMPAREEQ ::temp0 freeBerths 0 ;@line 9
            UNLOCKGUARDS BerthGuard ;@line 9
            RETURN ::temp0 ;@line 9
          .endCode
        .endFunction
      .endProperty
    .endPropertyTable
    .propertyGroupTable
    .endPropertyGroupTable
    .stateTable
      .state
        .function RequestBerth
          .userFlags 0
          .docString ""
          .return Bool
          .paramTable
          .endParamTable
          .localTable
            .local ::temp1 Bool
            .local ::temp2 Bool
            .local ::temp3 Int
            .local ::NoneVar None
            .local granted Bool
          .endLocalTable
          .code
            ASSIGN granted False ;@line 15
            TRYLOCKGUARDS ::temp1 BerthGuard ;@line 16
            JUMPF ::temp1 label1 ;@line 16
            COMPAREGT ::temp2 freeBerths 0 ;@line 17
            JUMPF ::temp2 label0 ;@line 17
            ISUBTRACT ::temp3 freeBerths 1 ;@line 18
            ASSIGN freeBerths ::temp3 ;@line 18
            ASSIGN granted True ;@line 19
            JUMP label0 ;@line 19
          label0:
            UNLOCKGUARDS BerthGuard ;@line 21
            JUMP label2 ;@line 21
          label1:
            CALLSTATIC Debug Notification ::NoneVar "The tower is busy." ;@line 22
          label2:
            RETURN granted ;@line 24
          .endCode
        .endFunction
        .function Depart
          .userFlags 0
          .docString ""
          .return None
          .paramTable
          .endParamTable
          .localTable
            .local ::temp4 Int
          .endLocalTable
          .code
            LOCKGUARDS BerthGuard ;@line 28
            IADD ::temp4 freeBerths 1 ;@line 29
            ASSIGN freeBerths ::temp4 ;@line 29
            UNLOCKGUARDS BerthGuard ;@line 30
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
