# shellcheck shell=sh disable=SC2154
# Starts daytwo on a node, as root. The caller sets digest, size, machine and flags, and sends the program on request.
folder=${DAYTWO_COPY_DIR:-/var/lib}/daytwo-copies
copy=$folder/daytwo-$digest
fail() { echo "$*" >&2; exit 1; }
is_this_build() { [ "$(sha256sum <"$1")" = "$digest  -" ]; }
# shellcheck disable=SC2086
start() { exec "$1" $flags agent; }
# shellcheck disable=SC3067 # Every shell that Linux has as sh knows -O.
is_ours() { [ -O "$folder" ] && [ ! -L "$folder" ]; }

# The digest was checked when the copy came. Doing that again would take longer than a whole check.
# shellcheck disable=SC3067
if is_ours && [ -O "$copy" ] && [ -x "$copy" ]; then
  case $(stat -Lc '%a %s' "$folder" "$copy") in "700 "*" $size") start "$copy" ;; esac
fi

installed=$(command -v daytwo)
start_installed() {
  if [ -n "$installed" ] && "$installed" agent --help >/dev/null 2>&1; then start "$installed"; fi
  fail "$*; install a daytwo there that has --nodes, on root's PATH"
}
[ "$(uname -m)" = "$machine" ] || start_installed "it is $(uname -m), and this daytwo is built for $machine"
if [ -n "$installed" ] && is_this_build "$installed"; then start "$installed"; fi

mask=$(umask)
umask 077
{ mkdir -p "$folder" && is_ours && chmod 700 "$folder"; } || start_installed "$folder cannot be made for root alone"
draft=$copy.$$
trap 'rm -f "$draft"' EXIT
trap 'exit 1' HUP TERM PIPE
printf '\ndaytwo-frame "send"\n'
head -c "$size" >"$draft" || fail "the copy of daytwo cannot be written in $folder"
is_this_build "$draft" || fail "the copy of daytwo arrived damaged"
chmod 700 "$draft"
if ! "$draft" --version >/dev/null; then
  rm -f "$draft"
  start_installed "the copy of daytwo does not run from $folder"
fi
sync "$draft" && mv -f "$draft" "$copy" || exit 1
find "$folder" -maxdepth 1 -type f -name "daytwo-*" -mtime +7 -exec rm -f {} +
umask "$mask"
start "$copy"
