# shellcheck shell=bash disable=SC2034,SC2154
# The toolchain from the Android SDK. Sourced by scripts/apk.
android_jar=$ANDROID_HOME/platforms/android-34/android.jar
framework=$android_jar
signatures=
link_options=()

prepare() {
    PATH=$build_tools:$PATH
}

# dex FOLDER JAR...
dex() {
    d8 --release --min-api 29 --lib "$android_jar" --output "$1" "${@:2}"
}
