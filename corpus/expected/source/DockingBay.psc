ScriptName DockingBay extends Quest
{Counts the free berths, for ships that may arrive at once.}

Bool Property IsFull
    Bool Function Get()
        LockGuard BerthGuard
            Return freeBerths == 0
        EndLockGuard
    EndFunction
EndProperty

Int freeBerths = 2

Guard BerthGuard ProtectsFunctionLogic

Bool Function RequestBerth()
    Bool granted = False
    TryLockGuard BerthGuard
        If freeBerths > 0
            freeBerths -= 1
            granted = True
        EndIf
    Else
        Debug.Notification("The tower is busy.")
    EndTryLockGuard
    Return granted
EndFunction

Function Depart()
    LockGuard BerthGuard
        freeBerths += 1
    EndLockGuard
EndFunction
