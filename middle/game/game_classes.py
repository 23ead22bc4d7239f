"""What is known of the games' own scripts, which mods rarely ship: their parents, and what the parents declare."""

_CHILDREN = {
    "ScriptObject": "ActiveMagicEffect Alias Form",  # from Fallout 4 on
    "Alias": "LocationAlias RefCollectionAlias ReferenceAlias",
    "Form": """Action Activator ActorBase ActorValue Ammo Armor Book Cell Class Container Door EffectShader Enchantment
        EncounterZone Explosion Faction FormList Furniture GlobalVariable Hazard Idle ImageSpaceModifier Ingredient Key
        Keyword LeveledActor LeveledItem LeveledSpell Light Location MagicEffect Message MiscObject MusicType
        ObjectReference Outfit Package Perk Potion Projectile Quest Race Scene Scroll Shout Sound SoundCategory Spell
        Static Terminal TextureSet Topic TopicInfo VisualEffect VoiceType Weapon Weather WorldSpace""",
    "ObjectReference": "Actor SpaceshipReference",
}

# The commonest members of the classes that others extend, with those that the script extenders add.
_MEMBERS = {
    "ScriptObject": """AddInventoryEventFilter CallFunction CallFunctionNoWait CancelTimer CancelTimerGameTime CastAs
        GetPropertyValue IsBoundGameObjectAvailable RemoveAllInventoryEventFilters RemoveInventoryEventFilter
        SendCustomEvent SetPropertyValue SetPropertyValueNoWait StartTimer StartTimerGameTime""",
    "Alias": "GetID GetName GetOwningQuest SendModEvent",
    "Form": """GetFormID GetGoldValue GetName GetNthKeyword GetNumKeywords GetType HasKeyword
        HasKeywordInFormList HasKeywordString PlayerKnows SendModEvent SetGoldValue SetName""",
    "ObjectReference": """Activate AddItem AddKeyword AddToMap ApplyHavokImpulse AttachMod BlockActivation
        ClearDestruction DamageObject DamageValue Delete DeleteWhenAble Disable DisableNoWait DropObject Enable
        EnableNoWait FindAllReferencesOfType FindAllReferencesWithKeyword GetActorOwner GetAngleX GetAngleY GetAngleZ
        GetAnimationVariableBool GetAnimationVariableFloat GetAnimationVariableInt GetBaseObject GetBaseValue
        GetCurrentLocation GetCurrentScene GetDisplayName GetDistance GetEditorLocation GetFactionOwner GetHeadingAngle
        GetHeight GetItemCount GetLength GetLinkedRef GetLinkedRefChain GetMass GetNthForm GetNthLinkedRef GetNumItems
        GetParentCell GetPositionX GetPositionY GetPositionZ GetScale GetValue GetValuePercentage GetVoiceType GetWidth
        GetWorldSpace HasEffectKeyword HasNode HasRefType IgnoreFriendlyHits InterruptCast Is3DLoaded
        IsActivationBlocked IsDeleted IsDisabled IsEnabled IsInDialogueWithPlayer IsInInterior IsInLocation IsNearPlayer
        KnockAreaEffect ModValue MoveTo MoveToIfUnloaded MoveToMyEditorLocation MoveToNearestNavmeshLocation MoveToNode
        PlaceActorAtMe PlaceAtMe PlayAnimation PlayAnimationAndWait PlayImpactEffect PushActorAway RemoveAllItems
        RemoveItem RemoveKeyword Reset RestoreValue Say SendStealAlarm SetActorCause SetActorOwner SetAngle
        SetAnimationVariableBool SetAnimationVariableFloat SetAnimationVariableInt SetDisplayName SetFactionOwner
        SetLinkedRef SetMotionType SetPosition SetScale SetValue SplineTranslateTo SplineTranslateToRef StopTranslation
        TranslateTo TranslateToRef WaitFor3DLoad WaitForAnimationEvent X Y Z""",
}
_REGISTRATIONS = ("registerfor", "unregisterfor")  # all belong to the root of a class's tree

_PARENTS = {child.lower(): parent.lower() for parent, children in _CHILDREN.items() for child in children.split()}
_SPELLINGS = {name.lower(): name for parent, children in _CHILDREN.items() for name in (parent, *children.split())}
_DECLARED = {(owner.lower(), member) for owner, members in _MEMBERS.items() for member in members.lower().split()}


def is_game_class(lower_case_name: str) -> bool:
    return lower_case_name in _SPELLINGS


def game_spelling(lower_case_name: str) -> str:
    """Empty for a script that is not known as a game's."""
    return _SPELLINGS.get(lower_case_name, "")


def game_lineage(lower_case_name: str) -> list[str]:
    """The script and, if it is a game's, its ancestors. In lower case."""
    return [lower_case_name, *game_lineage(_PARENTS.get(lower_case_name, ""))] if lower_case_name else []


def game_declarer(script: str, member: str, has_script_object: bool) -> str:
    """The ancestor that is known to declare a member of this script, or else the script itself."""
    key, lineage = member.lower(), game_lineage(script.lower())
    if lineage[1:] and not has_script_object:
        lineage.pop()
    if key.startswith(_REGISTRATIONS):
        return _SPELLINGS.get(lineage[-1], script)
    return _SPELLINGS.get(next((owner for owner in lineage if (owner, key) in _DECLARED), lineage[0]), script)
