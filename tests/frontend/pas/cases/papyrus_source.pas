Scriptname Door
Function Open()
EndFunction
