<?xml version="1.0" encoding="utf-8"?>
<adaptive-icon xmlns:android="http://schemas.android.com/apk/res/android">
    <background android:drawable="@color/brand" />
    <foreground>
        <inset android:drawable="@drawable/horse" android:inset="20%" />
    </foreground>
</adaptive-icon>
