<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="paper">#f7f5f0</color>
    <color name="accent">#1f5c4a</color>
    <bool name="light">true</bool>

    <style name="Base" parent="android:Theme.Material.Light.NoActionBar" />
</resources>
