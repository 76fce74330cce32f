package dev.palfrey.app;

import android.app.Activity;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.net.Uri;
import android.os.Build;
import android.os.Handler;
import android.os.Looper;
import android.webkit.WebMessage;
import android.webkit.WebMessagePort;
import android.webkit.WebView;
import android.widget.Toast;
import dev.palfrey.core.Bridge;
import dev.palfrey.core.Capability;
import dev.palfrey.core.Shell;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** One load of the page: its port, joined to a bridge of the core's, and what that asks of Android. */
final class PageShell implements Shell {
    private static final int ANDROID_13 = 33;

    private final Handler main = new Handler(Looper.getMainLooper());
    private final Activity activity;
    private final Asker asker;
    private final WebMessagePort port;
    final Bridge bridge;
    private boolean closed;

    PageShell(Activity activity, Asker asker, WebView view) {
        this.activity = activity;
        this.asker = asker;
        WebMessagePort[] ends = view.createWebMessageChannel();
        port = ends[0];
        bridge = App.of(activity).core().bridge(this);
        port.setWebMessageCallback(new WebMessagePort.WebMessageCallback() {
            @Override
            public void onMessage(WebMessagePort from, WebMessage message) {
                if (!closed && message.getData() != null) bridge.receive(message.getData());
            }
        }, main);
        view.postWebMessage(new WebMessage("palfrey-bridge", new WebMessagePort[] {ends[1]}), Uri.parse(Pages.ORIGIN));
    }

    void close() {
        closed = true;
        bridge.close();
        port.close();
    }

    @Override
    public void post(String message) {
        main.post(() -> {
            if (!closed) port.postMessage(new WebMessage(message));
        });
    }

    @Override
    public void requestPermission(Capability capability, Runnable done) {
        main.post(() -> asker.request(capability, done));
    }

    @Override
    public Map<String, Boolean> steps() {
        Map<String, Boolean> steps = new LinkedHashMap<>();
        steps.put("notifications", Grant.POST_NOTIFICATIONS.isHeld(activity));
        steps.put("battery", Grant.BATTERY.isHeld(activity));
        // Android doesn't tell an app whether it is restricted. Holding a restricted setting shows that it is not.
        steps.put("restricted-settings", Build.VERSION.SDK_INT < ANDROID_13 || Grant.READ_NOTIFICATIONS.isHeld(activity));
        return steps;
    }

    @Override
    public void guide(String step) {
        Intent screen = step.equals("notifications") ? Grant.POST_NOTIFICATIONS.screen(activity)
                : step.equals("battery") && !Grant.BATTERY.isHeld(activity) ? Grant.BATTERY.screen(activity)
                : Grant.appInfo(activity);
        main.post(() -> Outside.open(activity, screen));
    }

    @Override
    public Map<String, String> apps() {
        PackageManager packages = activity.getPackageManager();
        Map<String, String> apps = new HashMap<>();
        Intent launcher = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
        for (ResolveInfo app : packages.queryIntentActivities(launcher, 0)) {
            apps.put(app.activityInfo.packageName, app.activityInfo.applicationInfo.loadLabel(packages).toString());
        }
        apps.remove(activity.getPackageName());
        return apps;
    }

    @Override
    public void save(String name, String type, byte[] data) throws IOException {
        Downloads.save(activity.getContentResolver(), name, type, data);
        main.post(() -> Toast.makeText(activity, R.string.saved, Toast.LENGTH_SHORT).show());
    }
}
