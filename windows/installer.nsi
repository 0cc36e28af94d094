; A per-user installer. build-installer.sh defines VERSION, APP (the folder to install) and OUTPUT.
Unicode true
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor zlib
Name "geomatch"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\geomatch"

!include "MUI2.nsh"
!define MUI_ICON "${APP}/geomatch.ico"
!define MUI_UNICON "${APP}/geomatch.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\python\pythonw.exe"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-m geomatch"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\geomatch"
!define TYPE "Software\Classes\geomatch.layer"

; Only what was installed goes, so a file that the user saved beside it stays.
!macro RemoveProgram
  ; A running program cannot be opened for writing.
  ${If} ${FileExists} "$INSTDIR\python\python3.dll"
    ${Do}
      ClearErrors
      FileOpen $0 "$INSTDIR\python\pythonw.exe" a
      FileClose $0
      FileOpen $0 "$INSTDIR\python\python.exe" a
      FileClose $0
      ${IfNot} ${Errors}
        ${Break}
      ${EndIf}
      MessageBox MB_RETRYCANCEL "Save your work and close geomatch first." /SD IDCANCEL IDRETRY +2
      Abort
    ${Loop}
  ${EndIf}
  RMDir /r "$INSTDIR\python"
  RMDir /r "$INSTDIR\licences"
!macroend

Section
  ; The folder is fixed, so that removing an older version can never touch anything else.
  StrCpy $INSTDIR "$LOCALAPPDATA\Programs\geomatch"
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${APP}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\geomatch.lnk" "$INSTDIR\python\pythonw.exe" "-m geomatch" "$INSTDIR\geomatch.ico"

  ; Open With only: the user's default program stays what it is.
  WriteRegStr HKCU "${TYPE}" "" "Map layer"
  WriteRegStr HKCU "${TYPE}\DefaultIcon" "" "$INSTDIR\geomatch.ico"
  WriteRegStr HKCU "${TYPE}\Application" "ApplicationName" "geomatch"
  WriteRegStr HKCU "${TYPE}\Application" "ApplicationIcon" "$INSTDIR\geomatch.ico"
  WriteRegStr HKCU "${TYPE}\shell\open" "FriendlyAppName" "geomatch"
  WriteRegStr HKCU "${TYPE}\shell\open\command" "" '"$INSTDIR\python\pythonw.exe" -m geomatch "%1"'
  WriteRegStr HKCU "Software\Classes\.shp\OpenWithProgids" "geomatch.layer" ""
  WriteRegStr HKCU "Software\Classes\.gpkg\OpenWithProgids" "geomatch.layer" ""

  WriteRegStr HKCU "${UNINSTALL}" "DisplayName" "geomatch"
  WriteRegStr HKCU "${UNINSTALL}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL}" "DisplayIcon" "$INSTDIR\geomatch.ico"
  WriteRegStr HKCU "${UNINSTALL}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL}" "NoRepair" 1
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'

  ; Compiled loops fit one kind of processor, so they are made here. If this fails, the window makes them as it starts.
  DetailPrint "Compiling for this computer. This takes a minute or two."
  nsExec::Exec /TIMEOUT=300000 '"$INSTDIR\python\python.exe" -m geomatch.precompile'
  Pop $0
SectionEnd

Section "Uninstall"
  StrCpy $INSTDIR "$LOCALAPPDATA\Programs\geomatch"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\geomatch.cmd"
  Delete "$INSTDIR\geomatch.ico"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\geomatch.lnk"
  Delete "$APPDATA\geomatch\geomatch.ini"
  RMDir "$APPDATA\geomatch"
  RMDir /r "$LOCALAPPDATA\cache\geomatch\tiles"
  RMDir "$LOCALAPPDATA\cache\geomatch"
  ; Without /r, so that work which was never saved can still be recovered.
  RMDir "$LOCALAPPDATA\geomatch\recovery"
  RMDir "$LOCALAPPDATA\geomatch"
  DeleteRegKey HKCU "${TYPE}"
  DeleteRegKey HKCU "${UNINSTALL}"
  DeleteRegValue HKCU "Software\Classes\.shp\OpenWithProgids" "geomatch.layer"
  DeleteRegValue HKCU "Software\Classes\.gpkg\OpenWithProgids" "geomatch.layer"
SectionEnd
