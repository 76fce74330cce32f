<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp" android:height="24dp" android:viewportWidth="32" android:viewportHeight="32">
    <path android:fillColor="#f7f5f0" android:fillType="evenOdd"
        android:pathData="M11.5,26 c0,-4 2.5,-6 4.3,-9.3 c-1.6,0.9 -3,0.9 -4.3,1.2 l-1.7,1.5 c-1.5,0.5 -3.4,-1.2 -3.1,-2.7 l5.6,-7.4 l0.5,-3.8 l2.7,2.3 c6.5,0.3 10,6.5 9,18.2 z M13.8,11 a1,1 0 1 0 0,2 a1,1 0 0 0 0,-2 z" />
</vector>
