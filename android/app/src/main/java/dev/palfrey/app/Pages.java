package dev.palfrey.app;

import android.content.res.AssetManager;
import android.net.Uri;
import android.webkit.WebResourceRequest;
import android.webkit.WebResourceResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Answers every request of the WebView, with a bundled file or a refusal. */
final class Pages {
    static final String ORIGIN = "https://app.palfrey.invalid";

    /** WebSockets and service workers bypass the interception, so only this policy keeps them out. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; "
            + "img-src 'self' blob: data:; font-src 'self'; connect-src 'self'; manifest-src 'self'; worker-src 'none'; "
            + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    /** The verifier holds its own policy. This keeps a stranger's proof from the app's origin. */
    private static final String VERIFIER_POLICY = "sandbox allow-scripts; frame-ancestors 'none'";
    /** The assets also hold some of the system's own files, in other folders. */
    private static final Pattern BUNDLED = Pattern.compile("/((?:assets/)?[\\w-][\\w.-]*\\.(\\w+))");

    private Pages() {}

    static boolean isOwn(Uri url) {
        return ORIGIN.equals(url.getScheme() + "://" + url.getEncodedAuthority());
    }

    static boolean isApp(Uri url) {
        return isOwn(url) && "/".equals(url.getPath());
    }

    static WebResourceResponse answer(AssetManager assets, WebResourceRequest request) {
        Uri url = request.getUrl();
        // An image that is written into the page comes from nowhere.
        if ("data".equals(url.getScheme()) && !request.isForMainFrame()) return null;
        if (!isOwn(url) || !request.getMethod().equals("GET")) return refusal(403, "Forbidden");
        Matcher path = BUNDLED.matcher(isApp(url) ? "/index.html" : url.getPath());
        if (!path.matches()) return refusal(404, "Not Found");
        try {
            String policy = path.group(1).equals("verify.html") ? VERIFIER_POLICY : POLICY;
            return response(200, "OK", type(path.group(2)), policy, assets.open(path.group(1)));
        } catch (IOException absent) {
            return refusal(404, "Not Found");
        }
    }

    private static WebResourceResponse refusal(int status, String reason) {
        return response(status, reason, "text/plain", POLICY, new ByteArrayInputStream(new byte[0]));
    }

    private static WebResourceResponse response(int status, String reason, String type, String policy, InputStream body) {
        Map<String, String> headers = new HashMap<>();
        headers.put("Content-Security-Policy", policy);
        headers.put("X-Content-Type-Options", "nosniff");
        headers.put("Cache-Control", "no-store");
        return new WebResourceResponse(type, type.startsWith("text/") ? "utf-8" : null, status, reason, headers, body);
    }

    private static String type(String extension) {
        switch (extension) {
            case "html": return "text/html";
            case "js": return "text/javascript";
            case "css": return "text/css";
            case "svg": return "image/svg+xml";
            case "png": return "image/png";
            case "wasm": return "application/wasm";
            case "webmanifest": return "application/manifest+json";
            default: return "application/octet-stream";
        }
    }
}
