<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent"
    android:orientation="vertical" android:padding="32dp">

    <TextView android:id="@+id/title"
        android:layout_width="match_parent" android:layout_height="wrap_content" android:layout_marginTop="48dp"
        android:ellipsize="end" android:gravity="center" android:maxLines="3"
        android:textAppearance="@android:style/TextAppearance.Material.Headline" />

    <TextView android:id="@+id/description"
        android:layout_width="match_parent" android:layout_height="0dp" android:layout_weight="1"
        android:gravity="center" android:textAppearance="@android:style/TextAppearance.Material.Subhead" />

    <Button android:id="@+id/stop" style="@android:style/Widget.Material.Button.Colored"
        android:layout_width="match_parent" android:layout_height="72dp" android:text="@string/stop" />
</LinearLayout>
