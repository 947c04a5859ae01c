@echo off
setlocal DisableDelayedExpansion
title Assess
rem No brackets around commands: the folder's name may hold one, as in "Assess (1)".
set "here=%~dp0"
if not exist "%here%program\python.exe" goto packed
if not "%here:~$longest_folder%"=="" goto deep

echo Assess is starting, and will open in your browser. The first time can take a minute.
echo Keep this window open while you work. To stop Assess, close it.
echo.
"%here%program\python.exe" -m assess_core --reuse %*
if "%errorlevel%"=="0" exit /b 0
echo.
echo Assess has stopped. If a file is missing, extract the whole zip again.
goto wait

:packed
echo Assess cannot start from inside the zip, or away from its folder "program".
echo.
echo 1. Close this window.
echo 2. Right-click the zip file and choose "Extract All".
echo 3. In the new folder, double-click "Start Assess".
goto wait

:deep
echo The path to this folder is too long for Windows.
echo Move the folder to Documents or to the desktop, and double-click "Start Assess" there.

:wait
echo.
pause
exit /b 1
