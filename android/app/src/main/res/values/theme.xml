<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="brand">#1f5c4a</color>

    <!-- The page's prefers-color-scheme follows whether the parent is a light theme. -->
    <style name="Palfrey" parent="Base">
        <item name="android:colorAccent">@color/accent</item>
        <item name="android:windowBackground">@color/paper</item>
        <item name="android:statusBarColor">@android:color/transparent</item>
        <item name="android:navigationBarColor">@android:color/transparent</item>
        <item name="android:windowLightStatusBar">@bool/light</item>
        <item name="android:windowLightNavigationBar">@bool/light</item>
    </style>
</resources>
