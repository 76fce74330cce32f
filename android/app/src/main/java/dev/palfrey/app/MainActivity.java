package dev.palfrey.app;

import android.app.Activity;
import android.app.PendingIntent;
import android.content.Context;
import android.content.Intent;
import android.graphics.Bitmap;
import android.graphics.Insets;
import android.net.Uri;
import android.os.Bundle;
import android.view.View;
import android.webkit.RenderProcessGoneDetail;
import android.webkit.WebResourceRequest;
import android.webkit.WebResourceResponse;
import android.webkit.WebSettings;
import android.webkit.WebView;
import android.webkit.WebViewClient;
import android.widget.FrameLayout;
import dev.palfrey.core.Bridge;
import java.util.function.Consumer;

/** Shows the bundled web app. */
public final class MainActivity extends Activity {
    private static final String ROUTE_ALIAS = "dev.palfrey.app.Route";
    /** Unlike a browser, a WebView doesn't let the back gesture close a dialog. */
    private static final String CLOSE_DIALOG =
            "(top => (top?.close(), !!top))([...document.querySelectorAll('dialog[open]')].pop())";

    private final Asker asker = new Asker(this);
    private FileChooser chooser;
    private FrameLayout frame;
    private WebView view;
    private PageShell shell;
    /** What an intent asked for, until there is a page to tell. */
    private Consumer<Bridge> errand;

    /** Opens the app at a route, or where it was if that is null. */
    static PendingIntent opening(Context context, String hash) {
        Intent intent = new Intent().setClassName(context, ROUTE_ALIAS)
                .setIdentifier(hash).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK);
        return PendingIntent.getActivity(context, 0, intent, PendingIntent.FLAG_IMMUTABLE);
    }

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        chooser = new FileChooser(this);
        view = webView();
        frame = new FrameLayout(this);
        frame.addView(view);
        setContentView(frame);
        drawEdgeToEdge();
        String last = saved == null ? null : saved.getString("url");
        view.loadUrl(last != null && last.startsWith(Pages.ORIGIN + "/#/") ? last : Pages.ORIGIN + "/");
        if (saved == null && (getIntent().getFlags() & Intent.FLAG_ACTIVITY_LAUNCHED_FROM_HISTORY) == 0) onNewIntent(getIntent());
    }

    private WebView webView() {
        WebView made = new WebView(this);
        made.setBackgroundColor(getColor(R.color.paper));
        made.setWebViewClient(new Client());
        made.setWebChromeClient(chooser);
        WebSettings settings = made.getSettings();
        settings.setJavaScriptEnabled(true);
        settings.setDomStorageEnabled(true);
        settings.setAllowFileAccess(false);
        settings.setAllowContentAccess(false);
        settings.setGeolocationEnabled(false);
        return made;
    }

    /** Older WebViews don't pass the bars or the keyboard on to the page, so the frame keeps clear of them. */
    private void drawEdgeToEdge() {
        View decor = getWindow().getDecorView();
        decor.setSystemUiVisibility(decor.getSystemUiVisibility() | View.SYSTEM_UI_FLAG_LAYOUT_STABLE
                | View.SYSTEM_UI_FLAG_LAYOUT_FULLSCREEN | View.SYSTEM_UI_FLAG_LAYOUT_HIDE_NAVIGATION);
        frame.setOnApplyWindowInsetsListener((padded, insets) -> {
            Insets taken = insets.getSystemWindowInsets();
            padded.setPadding(taken.left, taken.top, taken.right, taken.bottom);
            return insets.consumeSystemWindowInsets().consumeDisplayCutout();
        });
    }

    @Override
    protected void onNewIntent(Intent intent) {
        if (intent.getComponent() != null && intent.getComponent().getClassName().equals(ROUTE_ALIAS)) {
            String hash = intent.getIdentifier();
            if (hash != null) errand = bridge -> bridge.open(hash);
        } else {
            String link = PairingLink.in(intent);
            if (link != null) errand = bridge -> bridge.openLink(link);
        }
        runErrand();
    }

    private void runErrand() {
        if (shell == null || errand == null) return;
        errand.accept(shell.bridge);
        errand = null;
    }

    private void closeShell() {
        if (shell != null) shell.close();
        shell = null;
    }

    @Override
    protected void onStart() {
        super.onStart();
        view.onResume();
    }

    @Override
    protected void onResume() {
        super.onResume();
        App app = App.of(this);
        app.isInFront = true;
        app.reviewService();
        app.core().wake();
        app.core().permissionsChanged();
        asker.resumed();
    }

    @Override
    protected void onPause() {
        App.of(this).isInFront = false;
        super.onPause();
    }

    @Override
    protected void onStop() {
        view.onPause();
        super.onStop();
    }

    @Override
    protected void onSaveInstanceState(Bundle state) {
        super.onSaveInstanceState(state);
        state.putString("url", view.getUrl());
    }

    @Override
    protected void onDestroy() {
        asker.close();
        closeShell();
        frame.removeView(view);
        view.destroy();
        super.onDestroy();
    }

    @Override
    public void onBackPressed() {
        if (shell == null) {
            goBack();
            return;
        }
        view.evaluateJavascript(CLOSE_DIALOG, closed -> {
            if (!"true".equals(closed) && !isDestroyed()) goBack();
        });
    }

    private void goBack() {
        if (view.canGoBack()) view.goBack();
        else moveTaskToBack(true);
    }

    @Override
    public void onRequestPermissionsResult(int request, String[] permissions, int[] results) {
        asker.dialogClosed();
    }

    @Override
    protected void onActivityResult(int request, int result, Intent data) {
        if (request == FileChooser.REQUEST) chooser.chosen(result == RESULT_OK ? data : null);
    }

    private final class Client extends WebViewClient {
        /** A change of hash also "finishes" a page, but only a real load starts one. */
        private boolean loading;

        @Override
        public WebResourceResponse shouldInterceptRequest(WebView from, WebResourceRequest request) {
            return Pages.answer(getAssets(), request);
        }

        @Override
        public boolean shouldOverrideUrlLoading(WebView from, WebResourceRequest request) {
            if (Pages.isOwn(request.getUrl())) return false;
            if (request.isForMainFrame() && request.hasGesture()) Outside.openLink(MainActivity.this, request.getUrl());
            return true;
        }

        @Override
        public void onPageStarted(WebView from, String url, Bitmap icon) {
            closeShell();
            loading = true;
        }

        @Override
        public void onPageFinished(WebView from, String url) {
            if (!loading || isDestroyed() || !Pages.isApp(Uri.parse(url))) return;
            loading = false;
            shell = new PageShell(MainActivity.this, asker, from);
            runErrand();
        }

        /** Android would otherwise kill the whole process, and the service with it. */
        @Override
        public boolean onRenderProcessGone(WebView from, RenderProcessGoneDetail detail) {
            closeShell();
            frame.removeView(from);
            from.destroy();
            view = webView();
            frame.addView(view);
            view.loadUrl(Pages.ORIGIN + "/");
            return true;
        }
    }
}
