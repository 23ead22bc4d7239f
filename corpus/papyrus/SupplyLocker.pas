.info ;pexgraph game fallout4
  .source "SupplyLocker.psc"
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
  .object SupplyLocker ObjectReference
    .userFlags 0
    .docString "Hands out each ration while its stock lasts."
    .autoState
    .structTable
      .struct Ration
        .variable Item Form
          .userFlags 0
          .initialValue None
          .docString "What is handed out"
        .endVariable
        .variable Stock Int
          .userFlags 0
          .initialValue 3
          .docString ""
        .endVariable
      .endStruct
    .endStructTable
    .variableTable
      .variable ::Rations_var SupplyLocker#Ration[] const
        .userFlags 0
        .initialValue None
      .endVariable
      .variable ::EmptyMessage_var Message const
        .userFlags 0
        .initialValue None
      .endVariable
    .endVariableTable
    .propertyTable
      .property Rations SupplyLocker#Ration[] auto
        .userFlags 32
        .docString ""
        .autoVar ::Rations_var
      .endProperty
      .property EmptyMessage Message auto
        .userFlags 0
        .docString ""
        .autoVar ::EmptyMessage_var
      .endProperty
    .endPropertyTable
    .propertyGroupTable
      .propertyGroup Contents
        .userFlags 0
        .docString "What the locker holds"
        .property Rations
      .endPropertyGroup
      .propertyGroup Text
        .userFlags 24
        .docString ""
        .property EmptyMessage
      .endPropertyGroup
    .endPropertyGroupTable
    .stateTable
      .state
        .function OnActivate
          .userFlags 0
          .docString ""
          .return None
          .paramTable
            .param akActionRef ObjectReference
          .endParamTable
          .localTable
            .local ::temp0 Bool
            .local ::temp1 Int
            .local ::temp2 Bool
            .local ::temp3 SupplyLocker#Ration
            .local ::temp4 Form
            .local ::NoneVar None
            .local index Int
            .local entry SupplyLocker#Ration
          .endLocalTable
          .code
            IS ::temp0 akActionRef Actor ;@line 18
            NOT ::temp0 ::temp0 ;@line 18
            JUMPF ::temp0 label0 ;@line 18
            RETURN None ;@line 19
            JUMP label0 ;@line 19
          label0:
            ASSIGN index 0 ;@line 21
          label1:
            ARRAYLENGTH ::temp1 ::Rations_var ;@line 22
            COMPARELT ::temp0 index ::temp1 ;@line 22
            JUMPF ::temp0 label3 ;@line 22
            ARRAYGETELEMENT ::temp3 ::Rations_var index ;@line 23
            ASSIGN entry ::temp3 ;@line 23
            STRUCTGET ::temp1 entry Stock ;@line 24
            COMPAREGT ::temp2 ::temp1 0 ;@line 24
            JUMPF ::temp2 label2 ;@line 24
            ISUBTRACT ::temp1 ::temp1 1 ;@line 25
            STRUCTSET entry Stock ::temp1 ;@line 25
            STRUCTGET ::temp4 entry Item ;@line 26
            CALLMETHOD AddItem akActionRef ::NoneVar ::temp4 1 False ;@line 26
            RETURN None ;@line 27
            JUMP label2 ;@line 27
          label2:
            IADD ::temp1 index 1 ;@line 29
            ASSIGN index ::temp1 ;@line 29
            JUMP label1 ;@line 29
          label3:
            CALLMETHOD Show ::EmptyMessage_var ::temp1 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 ;@line 31
          .endCode
        .endFunction
        .function StockOf
          .userFlags 0
          .docString ""
          .return Int
          .paramTable
            .param akItem Form
          .endParamTable
          .localTable
            .local ::temp5 Int
            .local ::temp6 Bool
            .local ::temp7 SupplyLocker#Ration
            .local index Int
          .endLocalTable
          .code
            ARRAYFINDSTRUCT ::Rations_var ::temp5 "Item" akItem 0 ;@line 35
            ASSIGN index ::temp5 ;@line 35
            COMPARELT ::temp6 index 0 ;@line 36
            JUMPF ::temp6 label0 ;@line 36
            RETURN 0 ;@line 37
            JUMP label0 ;@line 37
          label0:
            ARRAYGETELEMENT ::temp7 ::Rations_var index ;@line 39
            STRUCTGET ::temp5 ::temp7 Stock ;@line 39
            RETURN ::temp5 ;@line 39
          .endCode
        .endFunction
      .endState
    .endStateTable
  .endObject
.endObjectTable
