; Installs for one user, with no administrator. windows.py defines the names in capitals.
; Only what this script made is ever deleted, so a workspace is safe even in the same folder.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
AllowSkipFiles off

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Praxis"
!define WINDOW "$INSTDIR\praxis-window.exe"
!define RUNTIME "praxis-runtime"
; Exit statuses. NSIS itself uses 1 and 2.
!define STILL_RUNNING 3
!define UNSUPPORTED 4

Name "Praxis"
OutFile "${OUT}"
BrandingText "Praxis ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Praxis"
InstallDirRegKey HKCU "${KEY}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Praxis"
VIAddVersionKey "FileDescription" "Praxis Setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "The Praxis authors"

!define MUI_ICON "${EXTRAS}\praxis.ico"
!define MUI_UNICON "${EXTRAS}\praxis.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${EXTRAS}\banner.bmp"
!define MUI_WELCOMEFINISHPAGE_BITMAP_STRETCH AspectFitHeight
!define MUI_WELCOMEPAGE_TITLE "Install Praxis ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Praxis shows which patients need attention now, and why.$\n$\n\
    It is installed for you alone, and needs neither an administrator nor the internet.$\n$\n\
    If you already have Praxis, it is replaced. Your workspace stays as it is."
!define MUI_FINISHPAGE_TITLE "Praxis is ready"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_RUN_TEXT "Open Praxis now"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your workspace and its backups \
    stay on this computer, and open again if you reinstall Praxis."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; Praxis is never ended by force, because someone may be typing in it.
!macro WaitUntilClosed program
  StrCpy $1 0
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a ; Windows refuses this while the program runs.
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    IntOp $1 $1 + 1
    ${If} ${Silent}
    ${AndIf} $1 <= 20 ; Time for an automatic backup to finish.
      Sleep 1000
    ${ElseIfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONINFORMATION \
        "Praxis is running. Close it, and then choose Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel ${STILL_RUNNING}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro RemoveProgram
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\praxis.exe"
  Delete "${WINDOW}"
  Delete "$INSTDIR\praxis.exe"
  Delete "$INSTDIR\${NOTICES}"
  RMDir /r "$INSTDIR\${RUNTIME}"
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    MessageBox MB_ICONSTOP "Praxis needs 64-bit Windows 10 or later." /SD IDOK
    SetErrorLevel ${UNSUPPORTED}
    Quit
  ${EndIf}
FunctionEnd

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r /x *.gguf "${FROZEN}\*"
  SetCompress off ; Models hardly compress.
  SetOutPath "$INSTDIR\${RUNTIME}\models\shipped"
  File "${FROZEN}\${RUNTIME}\models\shipped\*.gguf"
  SetCompress auto

  SetOutPath "$INSTDIR"
  CreateShortcut "$SMPROGRAMS\Praxis.lnk" "${WINDOW}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${KEY}" "DisplayName" "Praxis"
  WriteRegStr HKCU "${KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${KEY}" "DisplayIcon" "${WINDOW}"
  WriteRegStr HKCU "${KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${KEY}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${KEY}" "NoRepair" 1
SectionEnd

Section "Uninstall"
  !insertmacro RemoveProgram
  Delete "$SMPROGRAMS\Praxis.lnk"
  DeleteRegKey HKCU "${KEY}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
