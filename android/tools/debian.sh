# shellcheck shell=bash disable=SC2034,SC2154
# The toolchain from Debian's packages, for a machine with no Android SDK. Sourced by scripts/apk.

# other_apt ARGUMENTS...: apt-get on two other Debian suites, with lists of its own so that the system's stay as they are.
other_apt() {
    apt-get -qq -o Dir::Etc::sourcelist="$scratch/apt/sources.list" -o Dir::Etc::sourceparts="$scratch/apt/none" \
        -o Dir::State::lists="$scratch/apt/lists" -o Dir::Cache="$scratch/apt/cache" -o Acquire::Languages=none \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

fetch_platform() {
    local archive signed='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
    # shellcheck disable=SC2016
    archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' | awk '$2 == "bookworm" && !seen++ { print $1 }')
    [[ $archive ]] || fail "This is not Debian 12. Set ANDROID_HOME to an SDK with platform 34 and build tools 34.0.0."
    mkdir -p "$scratch"/apt/{none,lists/partial,cache} "$platform"
    printf '%s\n' "deb $signed $archive bullseye main" "deb $signed $archive trixie main" \
        "deb-src $signed $archive bookworm main" > "$scratch/apt/sources.list"
    other_apt update
    (
        cd "$scratch/apt" || exit
        other_apt download libandroid-23-java/bullseye dalvik-exchange/bullseye android-framework-res/trixie
        other_apt source --download-only --only-source android-platform-frameworks-base/bookworm
        for package in ./*.deb; do dpkg-deb -x "$package" root; done
        cp -L root/usr/lib/android-sdk/platforms/android-23/android.jar "$platform/android-23.jar"
        cp -L root/usr/share/java/com.android.dx.jar "$platform/dx.jar"
        cp -L root/usr/share/android-framework-res/framework-res.apk "$platform/"
        tar -xOf ./*.orig.tar.* api/current.txt > "$platform/api-29.txt"
    )
    touch "$platform/fetched"
}

# Stubs of the oldest API that the app runs on, so that a call to a newer one does not compile.
make_stubs() {
    local sources
    sources=$(cat android/tools/{signatures,stubs}.py "$platform/api-29.txt" | sha256sum)
    [[ -e $platform/stubs.sources && $(< "$platform/stubs.sources") == "$sources" ]] && return
    python3 -B android/tools/stubs.py "$platform/api-29.txt" "$scratch/stubs"
    find "$scratch/stubs" -name '*.java' > "$scratch/stubs.list"
    javac --release 8 -encoding UTF-8 -proc:none -d "$scratch/stub-classes" "@$scratch/stubs.list" 2> "$scratch/stubs.log" ||
        fail "$(< "$scratch/stubs.log")"
    jar -cf "$android_jar" -C "$scratch/stub-classes" .
    echo "$sources" > "$platform/stubs.sources"
}

platform=$PWD/target/tools/android
android_jar=$platform/android-29.jar
framework=$platform/framework-res.apk
signatures=$platform/api-29.txt
# This aapt2 is older than <queries>. It passes the element on, and scripts/apk checks that it did.
link_options=(--warn-manifest-validation)

prepare() {
    need aapt2 aapt
    need zipalign zipalign
    need apksigner apksigner
    need dexdump dexdump
    need proguard proguard-cli
    need xz xz-utils
    [[ -e $platform/fetched ]] || fetch_platform
    make_stubs
}

# dex FOLDER JAR...: dx passes lambdas on in a form that Android can't run, so ProGuard first turns them into classes.
dex() {
    local jar inputs=()
    for jar in "${@:2}"; do inputs+=(-injars "$jar(!META-INF/**,!module-info.class,**.class)"); done
    proguard "${inputs[@]}" -outjars "$scratch/shrunk.jar" -libraryjars "$android_jar" \
        -libraryjars "$platform/android-23.jar(java/**,javax/**,org/w3c/**,org/xml/**)" \
        -include android/tools/proguard.pro > "$scratch/proguard.log" 2>&1 || fail "$(< "$scratch/proguard.log")"
    java -cp "$platform/dx.jar" com.android.dx.command.Main --dex --min-sdk-version=26 \
        --output="$1/classes.dex" "$scratch/shrunk.jar"
}
