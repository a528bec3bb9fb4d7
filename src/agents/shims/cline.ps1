# {marker}; `readignore update` overwrites it.
# A hook of your own belongs in a file of this name with "{moved}" ahead of ".ps1".
$OutputEncoding = [Console]::InputEncoding = [Console]::OutputEncoding = New-Object Text.UTF8Encoding $false
$payload = [Console]::In.ReadToEnd()
try { $ours = $payload | & '{binary}' hook cline } catch { $ours = $null }
# Cline runs the tool when a hook fails, so this script always answers, and exits with 0.
if (-not $ours) { $ours = '{not installed}' }
$own = $PSCommandPath -replace '\.ps1$', '{moved}.ps1'
if ($ours -eq '{}' -and (Test-Path -LiteralPath $own)) {
    $payload | & (Get-Process -Id $PID).Path -NoProfile -ExecutionPolicy Bypass -File $own
} else {
    $ours
}
exit 0
