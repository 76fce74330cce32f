-target 1.7
-dontoptimize
-dontobfuscate
-dontpreverify
-dontnote
# The libraries name optional classes, and the jar that stands in for java.* is older than the app's minimum.
# check_dex.py resolves every reference instead.
-dontwarn

-keep class dev.palfrey.** { *; }
-keepclassmembers enum * {
    public static **[] values();
    public static ** valueOf(java.lang.String);
}
