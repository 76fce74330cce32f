<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="paper">#131614</color>
    <color name="accent">#8fd1b4</color>
    <bool name="light">false</bool>

    <style name="Base" parent="android:Theme.Material.NoActionBar" />
</resources>
