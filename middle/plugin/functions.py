"""The functions that a condition can call, by game and number.

One that a later game only renamed keeps its Skyrim name, so that GetValue is GetActorValue in every game.
"""

import re
from functools import cache
from typing import NamedTuple

from ..bytecode.games import FALLOUT4, SKYRIM, STARFIELD, Game

# The kinds of parameter, which the tables below give in brackets.
FORM, INT, FLOAT = "f", "i", "x"
STRING = "s"  # a CIS1 or CIS2 field holds it
ALIAS, PACKAGE_DATA = "a", "p"  # by number
REFERENCE = "r"  # or a package; a form, unless the condition's flags make it one of the two above
ACTOR_VALUE = "v"  # an int in Skyrim, and later a form


class Function(NamedTuple):
    name: str
    kinds: str  # a letter for each parameter
    has_subject: bool = True


@cache
def functions_of(game: Game) -> dict[int, Function]:
    tables = {SKYRIM: _SKYRIM, FALLOUT4: _AFTER_SKYRIM + _FALLOUT4, STARFIELD: _AFTER_SKYRIM + _STARFIELD}
    rows = re.findall(r"(\d+):(\w+)(?:\((\w+)\))?", _ALL + tables[game])
    without_subject = set(_WITHOUT_SUBJECT.split())
    return {int(number): Function(name, kinds, name not in without_subject) for number, name, kinds in rows}


# These give one answer, whatever the condition is run on.
_WITHOUT_SUBJECT = """
GetGlobalValue GetStage GetStageDone GetQuestRunning GetQuestCompleted GetQuestStarting GetQuestVariable
GetVMQuestVariable IsScenePlaying IsSceneActionComplete GetDeadCount GetRandomPercent GetCurrentTime GetDayOfWeek
GetRealHoursPassed IsRaining IsSnowing IsPleasant IsCloudy GetWindSpeed GetIsCurrentWeather GetCurrentWeatherPercent
GetPCIsClass GetPCIsRace GetPCIsSex GetPCInFaction GetPCMiscStat IsPCSleeping IsPC1stPerson IsPlayerInRegion
GetPlayerTeammateCount GetLocationCleared GetLocationExplored MenuMode
"""

_ALL = """
0:GetWantBlocking  1:GetDistance(r)  5:GetLocked  6:GetPos(i)  8:GetAngle(i)  10:GetStartingPos(i)
11:GetStartingAngle(i)  12:GetSecondsPassed  14:GetActorValue(v)  18:GetCurrentTime  24:GetScale  25:IsMoving
26:IsTurning  32:GetInSameCell(r)  35:GetDisabled  39:GetDisease  41:GetClothingValue  42:SameFaction(r)  43:SameRace(r)
44:SameSex(r)  45:GetDetected(r)  46:GetDead  47:GetItemCount(f)  48:GetGold  49:GetSleeping  50:GetTalkedToPC
56:GetQuestRunning(f)  58:GetStage(f)  59:GetStageDone(fi)  60:GetFactionRankDifference(fr)  61:GetAlarmed  62:IsRaining
63:GetAttacked  64:GetIsCreature  65:GetLockLevel  66:GetShouldAttack(r)  67:GetInCell(f)  68:GetIsClass(f)
69:GetIsRace(f)  70:GetIsSex(i)  71:GetInFaction(f)  72:GetIsID(f)  73:GetFactionRank(f)  74:GetGlobalValue(f)
75:IsSnowing  77:GetRandomPercent  80:GetLevel  81:IsRotating  84:GetDeadCount(f)  91:GetIsAlerted
99:GetHeadingAngle(r)  101:IsWeaponMagicOut  102:IsTorchOut  103:IsShieldOut  106:IsFacingUp  107:GetKnockedState
108:GetWeaponAnimType  109:IsWeaponSkillType(v)  111:IsWaiting  112:IsIdlePlaying  116:IsIntimidatedbyPlayer
117:IsPlayerInRegion(f)  118:GetActorAggroRadiusViolated  122:GetCrime(ri)  123:IsGreetingPlayer  125:IsGuard
128:GetStaminaPercentage  133:SameFactionAsPC  134:SameRaceAsPC  135:SameSexAsPC  136:GetIsReference(r)  141:IsTalking
143:GetCurrentAIProcedure  144:GetTrespassWarningLevel  145:IsTrespassing  146:IsInMyOwnedCell  147:GetWindSpeed
148:GetCurrentWeatherPercent  149:GetIsCurrentWeather(f)  150:IsContinuingPackagePCNear  152:GetIsCrimeFaction(f)
153:CanHaveFlames  154:HasFlames  157:GetOpenState  159:GetSitting  161:GetIsCurrentPackage(r)
162:IsCurrentFurnitureRef(r)  163:IsCurrentFurnitureObj(f)  170:GetDayOfWeek  172:GetTalkedToPCParam(r)
175:IsPCSleeping  176:IsPCAMurderer  180:HasSameEditorLocAsRef(rf)  181:HasSameEditorLocAsRefAlias(af)
182:GetEquipped(f)  185:IsSwimming  190:GetAmountSoldStolen  192:GetIgnoreCrime  193:GetPCExpelled(f)
195:GetPCFactionMurder(f)  197:GetPCEnemyofFaction(f)  199:GetPCFactionAttack(f)  203:GetDestroyed
214:HasMagicEffect(f)  215:GetDefaultOpen  223:IsSpellTarget(f)  224:GetVATSMode  225:GetPersuasionNumber
226:GetVampireFeed  227:GetCannibal  228:GetIsClassDefault(f)  229:GetClassDefaultMatch  230:GetInCellParam(fr)
235:GetVatsTargetHeight  237:GetIsGhost  242:GetUnconscious  244:GetRestrained  246:GetIsUsedItem(f)
247:GetIsUsedItemType(i)  248:IsScenePlaying(f)  249:IsInDialogueWithPlayer  254:GetIsPlayableRace
255:GetOffersServicesNow  258:HasAssociationType(rf)  259:HasFamilyRelationship(r)  261:HasParentRelationship(r)
262:IsWarningAbout(f)  263:IsWeaponOut  264:HasSpell(f)  265:IsTimePassing  266:IsPleasant  267:IsCloudy
274:IsSmallBump  277:GetBaseActorValue(v)  278:IsOwner(f)  280:IsCellOwner(ff)  282:IsHorseStolen  285:IsLeftUp
286:IsSneaking  287:IsRunning  288:GetFriendHit  289:IsInCombat(i)  300:IsInInterior  304:IsWaterObject
305:GetPlayerAction  306:IsActorUsingATorch  309:IsXBox  310:GetInWorldspace(f)  312:GetPCMiscStat(i)
313:GetPairedAnimation  314:IsActorAVictim  315:GetTotalPersuasionNumber  318:GetIdleDoneOnce  320:GetNoRumors
323:GetCombatState  325:GetWithinPackageLocation(p)  327:IsRidingMount  329:IsFleeing  332:IsInDangerousWater
338:GetIgnoreFriendlyHits  339:IsPlayersLastRiddenMount  353:IsActor  354:IsEssential  358:IsPlayerMovingIntoNewSpace
359:GetInCurrentLoc(f)  360:GetInCurrentLocAlias(a)  361:GetTimeDead  362:HasLinkedRef(f)  365:IsChild
366:GetStolenItemValueNoCrime(f)  367:GetLastPlayerAction  368:IsPlayerActionActive(i)  370:IsTalkingActivatorActor(r)
372:IsInList(f)  373:GetStolenItemValue(f)  375:GetCrimeGoldViolent(f)  376:GetCrimeGoldNonviolent(f)
390:GetHitLocation  391:IsPC1stPerson  398:IsWeaponInList(f)  402:IsBribedbyPlayer  403:GetRelationshipRank(r)
407:GetVATSValue(ii)  408:IsKiller(r)  410:GetFactionCombatReaction(ff)  414:Exists(r)  415:GetGroupMemberCount
416:GetGroupTargetCount  426:GetIsVoiceType(f)  427:GetPlantedExplosive  429:IsScenePackageRunning
430:GetHealthPercentage  432:GetIsObjectType(i)  437:GetIsCreatureType(i)  444:GetInCurrentLocFormList(f)
445:GetInZone(f)  446:GetVelocity(i)  447:GetGraphVariableFloat(s)  448:HasPerk(f)  449:GetFactionRelation(r)
450:IsLastIdlePlayed(f)  453:GetPlayerTeammate  454:GetPlayerTeammateCount  458:GetActorCrimePlayerEnemy
459:GetCrimeGold(f)  463:IsPlayerGrabbedRef(r)  465:GetKeywordItemCount(f)  470:GetDestructionStage
473:GetIsAlignment(i)  476:IsProtected  477:GetThreatRatio(r)  479:GetIsUsedItemEquipType(f)  487:IsCarryable
488:GetConcussed  491:GetMapMarkerVisible  493:PlayerKnows(f)  494:GetPermanentActorValue(v)  499:GetDaysInJail
500:EPAlchemyGetMakingPoison  501:EPAlchemyEffectHasKeyword(f)  503:GetAllowWorldInteractions  508:GetLastHitCritical
513:IsCombatTarget(r)  515:GetVATSRightAreaFree(r)  516:GetVATSLeftAreaFree(r)  517:GetVATSBackAreaFree(r)
518:GetVATSFrontAreaFree(r)  519:GetLockIsBroken  521:IsWin32  522:GetVATSRightTargetVisible(r)
523:GetVATSLeftTargetVisible(r)  524:GetVATSBackTargetVisible(r)  525:GetVATSFrontTargetVisible(r)
528:IsInCriticalStage(i)  530:GetXPForNextLevel  533:GetInfamy(f)  534:GetInfamyViolent(f)  535:GetInfamyNonViolent(f)
543:GetQuestCompleted(f)  547:IsGoreDisabled  550:IsSceneActionComplete(fi)  554:GetActorsInHigh  555:HasLoaded3D
560:HasKeyword(f)  561:HasRefType(f)  562:LocationHasKeyword(f)  563:LocationHasRefType(f)  565:GetIsEditorLocation(f)
566:GetIsAliasRef(a)  567:GetIsEditorLocAlias(a)  568:IsSprinting  569:IsBlocking  570:HasEquippedSpell(i)
571:GetCurrentCastingType(i)  572:GetCurrentDeliveryType(i)  574:GetAttackState  576:GetEventData(if)
577:IsCloserToAThanB(rr)  580:IsBleedingOut  584:GetRelativeAngle(ri)  589:GetMovementDirection  590:IsInScene
591:GetRefTypeDeadCount(ff)  592:GetRefTypeAliveCount(ff)  594:GetIsFlying  595:IsCurrentSpell(fi)
596:SpellHasKeyword(if)  597:GetEquippedItemType(i)  600:GetLocAliasRefTypeDeadCount(af)
601:GetLocAliasRefTypeAliveCount(af)  602:IsWardState(i)  603:IsInSameCurrentLocAsRef(rf)
604:IsInSameCurrentLocAsRefAlias(af)  605:LocAliasIsLocation(af)  606:GetKeywordDataForLocation(ff)
608:GetKeywordDataForAlias(af)  610:LocAliasHasKeyword(af)  611:IsNullPackageData(p)  612:GetNumericPackageData(p)
615:GetHighestRelationshipRank  616:GetLowestRelationshipRank  617:HasAssociationTypeAny(f)
618:HasFamilyRelationshipAny  619:GetPathingTargetOffset(i)  620:GetPathingTargetAngleOffset(i)
621:GetPathingTargetSpeed  622:GetPathingTargetSpeedAngle(i)  623:GetMovementSpeed  624:GetInContainer(r)
625:IsLocationLoaded(f)  626:IsLocAliasLoaded(a)  627:IsDualCasting  629:GetVMQuestVariable(fs)  632:IsCasting
633:GetFlyingState  635:IsInFavorState  636:HasTwoHandedWeaponEquipped  638:IsInFriendStateWithPlayer
639:GetWithinDistance(rx)  640:GetActorValuePercent(v)  641:IsUnique  642:GetLastBumpDirection  645:GetIsInjured
646:GetIsCrashLandRequest  647:GetIsHastyLandRequest  650:IsLinkedTo(rf)  651:GetKeywordDataForCurrentLocation(f)
652:GetInSharedCrimeFaction(r)  654:GetBribeSuccess  655:GetIntimidateSuccess  656:GetArrestedState
657:GetArrestingActor  672:IsAttacking  673:IsPowerAttacking  674:IsLastHostileActor  675:GetGraphVariableInt(s)
678:ShouldAttackKill(r)  680:GetActivatorHeight  682:WornHasKeyword(f)  683:GetPathingCurrentSpeed
684:GetPathingCurrentSpeedAngle(i)  693:EPMagic_SpellHasKeyword(f)  694:GetNoBleedoutRecovery
696:EPMagic_SpellHasSkill(v)  697:IsAttackType(f)  698:IsAllowedToFly  700:IsCommandedActor  701:IsStaggered
702:IsRecoiling  704:IsPathing  705:GetShouldHelp(r)  706:HasBoundWeaponEquipped(i)  707:GetCombatTargetHasKeyword(f)
709:GetCombatGroupMemberCount  710:IsIgnoringCombat  711:GetLightLevel  713:SpellHasCastingPerk(f)  714:IsBeingRidden
715:IsUndead  716:GetRealHoursPassed  718:IsUnlockedDoor  719:IsHostileToActor(r)  720:GetTargetHeight(r)  721:IsPoison
722:WornApparelHasKeywordCount(f)  723:GetItemHealthPercent  724:EffectWasDualCast  725:GetKnockedStateEnum
726:DoesNotExist
"""

_SKYRIM = """
27:GetLineOfSight(r)  36:MenuMode(i)  53:GetScriptVariable(rs)  79:GetQuestVariable(fs)
98:GetPlayerControlsDisabled(ii)  110:GetCurrentAIPackage  127:HasBeenEaten  129:GetPCIsClass(f)  130:GetPCIsRace(f)
131:GetPCIsSex(i)  132:GetPCInFaction(f)  142:GetWalkSpeed  219:GetAnimAction  250:GetLocationCleared(f)
378:HasShout(f)  381:GetHasNote(i)  396:GetCauseofDeath  397:IsLimbGone(i)  409:IsKillerObject(f)
434:GetDialogueEmotion  435:GetDialogueEmotionValue  495:GetKillingBlowLimb  497:CanPayCrimeGold  520:IsPS3
552:GetSpellUsageNum(f)  579:GetEquippedShout(f)  598:GetLocationAliasCleared(a)  613:IsFurnitureAnimType(i)
614:IsFurnitureEntryType(i)  630:GetVMScriptVariable(rs)  631:IsEnteringInteractionQuick  637:IsExitingInstant
644:IsInFurnitureState(i)  659:EPTemperingItemIsEnchanted  660:EPTemperingItemHasKeyword(f)  664:GetReplacedItemType(i)
676:GetCurrentShoutVariation  681:EPMagic_IsAdvanceSkill(v)  691:EPModSkillUsage_AdvanceObjectHasKeyword(f)
692:EPModSkillUsage_IsAdvanceAction(i)  699:HasMagicEffectKeyword(f)  703:IsExitingInteractionQuick  730:IsOnFlyingMount
731:CanFlyHere  732:IsFlyingMountPatrolQueud  733:IsFlyingMountFastTravelling  734:IsOverEncumbered  735:GetActorWarmth
1024:GetSKSEVersion  1025:GetSKSEVersionMinor  1026:GetSKSEVersionBeta  1027:GetSKSERelease
1028:ClearInvalidRegistrations
"""

_AFTER_SKYRIM = """
79:WouldBeStealing(r)  98:GetPlayerControlsDisabled(iii)  129:HasBeenRead  130:GetDying  131:GetSceneActionPercent(fi)
132:WouldRefuseCommand(r)  142:GetComponentCount(f)  231:GetPlayerDialogueInput  378:IsOwnedBy(r)
380:GetCommandDistance  381:GetCommandLocationDistance  434:PlayerVisualDetection  435:PlayerAudioDetection
438:HasKey(r)  483:GetPlayerActivated  485:GetFullyEnabledActorsInHigh  497:CanPayCrimeGold(f)
511:LastCrippledCondition(v)  512:HasSharedPowerGrid(r)  536:GetTypeCommandPerforming  578:LevelMinusPCLevel
613:IsPlayerRadioOn  614:GetPlayerRadioFrequency  630:GetCombatAudioDetection  631:GetCombatVisualDetection
644:GetInfoChallangeSuccess  659:HasVMScript(s)  660:GetVMScriptVariable(ss)  661:GetWorkshopResourceDamage(v)
664:HasValidRumorTopic(f)  691:GetWorkshopObjectCount(f)  703:HasScopeWeaponEquipped  729:GetActorStance
734:CanProduceForWorkshop  735:CanFlyHere  736:EPIsDamageType(f)  738:GetActorGunState  739:GetVoiceLineLength
741:ObjectTemplateItem_HasKeyword(f)  742:ObjectTemplateItem_HasUniqueKeyword(f)  743:ObjectTemplateItem_GetLevel
744:MovementIdleMatches(ii)  745:GetActionData  746:GetActionDataShort(i)  747:GetActionDataByte(i)
748:GetActionDataFlag(i)  749:ModdedItemHasKeyword(f)  750:GetAngryWithPlayer  751:IsCameraUnderWater
753:IsActorRefOwner(r)  754:HasActorRefOwner(r)  756:GetLoadedAmmoCount  757:IsTimeSpanSunrise  758:IsTimeSpanMorning
759:IsTimeSpanAfternoon  760:IsTimeSpanEvening  761:IsTimeSpanSunset  762:IsTimeSpanNight  763:IsTimeSpanMidnight
764:IsTimeSpanAnyDay  765:IsTimeSpanAnyNight  766:CurrentFurnitureHasKeyword(f)  767:GetWeaponEquipIndex
769:IsOverEncumbered  770:IsPackageRequestingBlockedIdles  771:GetActionDataInt  772:GetVATSRightMinusLeftAreaFree(r)
773:GetInIronSights(r)  774:GetActorStaggerDirection  775:GetActorStaggerMagnitude  776:WornCoversBipedSlot(i)
777:GetInventoryValue  778:IsPlayerInConversation  779:IsInDialogueCamera  780:IsMyDialogueTargetPlayer
781:IsMyDialogueTargetActor  782:GetMyDialogueTargetDistance  783:IsSeatOccupied(f)  784:IsPlayerRiding
785:IsTryingEventCamera  786:UseLeftSideCamera  787:GetNoteType  788:LocationHasPlayerOwnedWorkshop
789:IsStartingAction  790:IsMidAction  791:IsWeaponChargeAttack  792:IsInWorkshopMode  793:IsWeaponChargingHoldAttack
794:IsEncounterAbovePlayerLevel  795:IsMeleeAttacking  796:GetVATSQueuedTargetsUnique  798:IsPowered
799:GetTransmitterDistance  800:GetCameraPlaybackTime  801:IsInWater  802:GetWithinActivateDistance(r)  803:IsUnderWater
804:IsInSameSpace(r)  805:LocationAllowsReset  806:GetVATSBackRightAreaFree(r)  807:GetVATSBackLeftAreaFree(r)
808:GetVATSBackRightTargetVisible(r)  809:GetVATSBackLeftTargetVisible(r)  810:GetVATSTargetLimbVisible(r)
811:IsPlayerListening(x)  812:GetPathingRequestedQuickTurn  813:EPIsCalculatingBaseDamage  814:GetReanimating
"""

_FALLOUT4 = """
27:GetLineOfSight(r)  36:MenuMode(i)  110:GetCurrentAIPackage  127:HasBeenEaten  250:GetLocationCleared(f)
396:GetCauseofDeath  397:IsLimbGone(i)  409:IsKillerObject(f)  439:IsFurnitureEntryType(f)  495:GetKillingBlowLimb
506:DialogueGetAv(v)  507:DialogueHasPerk(f)  510:DialogueGetItemCount(f)  520:IsPS3  544:GetSpeechChallengeSuccessLevel
552:GetSpellUsageNum(f)  598:GetLocationAliasCleared(a)  637:IsFurnitureExitType(f)  699:HasMagicEffectKeyword(f)
728:GetPlayerWalkAwayFromDialogueScene  797:GetCurrentLocationCleared  817:IsInRobotWorkbench
"""

_STARFIELD = """
27:GetLineOfSight(ri)  36:MenuPaused  38:GetCameraShipSize  110:GetDistanceFromCelestialBody(fi)
250:GetLocationExplored(f)  276:AnimAction_EffectHasKeyword(f)  396:GetCauseofDeath(i)
406:GetStrongestEnemyHasKeyword(f)  409:IsPlayerInShipTargetingMode  411:IsShipTargetInShipTargetingMode
431:GetActiveBoostDuration  439:IsFurnitureEntryType(i)  490:GetBiomeScanPercent  495:EPMagic_EffectIsDetrimental
507:GetPerkRank(f)  544:GetSpeechChallengeSuccessScene  598:GetLocationAliasExplored(a)  637:IsFurnitureExitType(i)
676:GetDockerOrientation  681:SSLPI_ReplacePayloadHasKeyword(f)  699:HasMagicEffectOrSpellKeyword(f)
728:GetSpeechChallengeSuccessGame  730:SpeechScenarioHasKeyword(f)  737:IsCurrentSpeechChallengeObject(f)
797:GetCurrentLocationExplored  815:GetCombatDialogueDataInt  816:IsDocked  817:IsDockedWith(r)
818:GetLastDialogueCameraHasKeyword(f)  819:GetActionDataForm(f)  820:IsInSpace  822:GetSpaceship(r)
823:ShipContainsRef(r)  824:IsInSpaceship  825:ShipHasActorInPilotSeat  826:ActorPackageHasRandomConversationsFlagOn
827:GetActorInShipPilotSeat(r)  828:IsSpaceship  829:GetInAcousticSpace(f)  830:CurrentShipLanded  831:IsDockedAsChild
832:PlayerHailResponse  833:IsHerdLeader(r)  834:HasHerdLeader(r)  836:GetPlayerHomeSpaceShip
837:IsTrueForConditionForm(f)  838:GetNumElementsInRefCollection(a)  839:GetCurrentWeatherHasKeyword(f)
840:IsSnappedTo(rf)  841:HasKeywordOnNode(f)  842:HasKeywordOnStacked(f)  843:HasVisualDetection(r)
844:HasSoundDetection(r)  845:IsSuppressed  846:IsSpaceshipEngineDestroyed  847:IsLanded
848:IsSpaceshipShieldsDestroyed  849:IsSpaceshipGravDriveDestroyed  850:GetNumberOfSpaceshipWeaponsDestroyed
851:GetIsCurrentLocationExact(f)  852:GetIsEditorLocationExact(f)  853:IsInThreatBackdown  854:IsInsidePrimitive(f)
855:GetCameraActorCount  856:GetIsCurrentLocationAliasExact(a)  857:IsJailInSystem  858:BodyHasKeyword(f)
859:BiomeHasKeyword(f)  860:SystemHasKeyword(f)  861:GetDistanceFromLocationWithKeyword(f)  862:GetPlanetVisited
863:IsLocalDay  864:SpeechChallengePreviousSceneHasKeyword(f)  865:GetBiomeMaskValue(iii)  866:BodyIsType(f)
867:BodyIsAtmosphereType(f)  868:BodyIsTemperatureType(f)  869:GetBodyTemperature  870:GetBodyPressure
871:GetBodyGravity  872:GetBodySurveyPercent  873:IsPlayerLoitering  874:IsResearchComplete(f)
875:BodyIsPlanetTraitKnown(f)  876:HasPerkCategory(i)  877:HasPerkSkillGroup(ii)  878:CountAquiredPerkRanksByType(iii)
879:IsScanned  880:IsScannableKeywordRevealed(f)  881:IsMyVictim(ri)  882:GetResourceScarcity
883:CheckContrabandStatus(i)  886:IsPlayerSpaceFarTravelling  887:IsPlayerSpaceFarTravelDeparture
888:IsPlayerSpaceFarTravelArrival  889:BiomeHasWeather(f)  891:GetSystemSurveyPercent  892:SystemBodyHasKeyword(f)
894:GetShipGroupThreatRatio(r)  895:IsOnGrazingTerrain  896:GetDistanceGalacticParsec(r)
897:GetDistanceGalacticMegaMeter(r)  898:GetShipToShipGroupThreatRatio(r)  899:GetGroupMembersInRadiusCount(f)
900:GetShipPiracyValue(r)  901:GetDistanceFromCelestialBodyAliasParsecs(a)
902:GetDistanceFromCelestialBodyAliasMegaMeters(a)  904:IsInsidePrimitiveTopAndBottom(f)
905:GetPlayerBountyCrimeFaction(f)  906:GetIsFloating  907:LocationOrParentHasKeyword(f)  908:IsCelestialBodyScanned
912:IsActorReactionInCooldown(i)  916:BiomeSupportsCreature(f)  919:EPMagic_SpellHasMagicEffect(f)  921:IsFacingActor(r)
922:IsSameVoiceType(r)  923:GetValueCurrentLocation(v)  924:IsBoostPackActive  925:GetTimeSinceLastBoostPackEnded
926:EPGetLastCombatHitCritical  927:EPGetLastCombatHitKill  928:EPGetLastCombatHitGunBash
929:EPIsLastCombatHitLimbInCategory(i)  930:IsEditorLocationInsidePrimitive(f)  931:GetIsPronoun(i)
932:GetDistanceGalacticLightYears(r)  933:GetDistanceFromCelestialBodyAliasLightyears(a)  934:IsOnPlayerHomeSpaceShip
935:EPMagic_EffectHasKeyword(f)  936:EPMagic_SpellIs(f)  937:IsPlayerSteadyingWeapon  938:ResourceVeinHasKeyword(f)
939:GetLastCombatHitActorConsecutiveHits  940:GetCurrentAndLastWeatherHaveKeyword(f)  941:IsPCEquippedWeaponNthAttack(i)
942:GetWaterDepth  943:AreHostileActorsNear  944:GetPlayerGravityScale  945:IsInSameGroup(r)  946:IsBoostPackHovering
947:GetUsedWeightCapacityConditionFunction  949:BodyHasResource(fi)  950:GetPCIsReloading  951:ActorExposedToSky
954:GetQuestStarting(f)  955:BodyHasResourceWithKeyword(fi)  957:GetShipReactorClass  958:ShipReactorHasClassKeyword(f)
960:EPIsResistanceActorValue(v)  961:GetGamePlayOptionCurrentValue(f)  965:IsInVehicle  966:AreVehiclesUnlocked
"""
