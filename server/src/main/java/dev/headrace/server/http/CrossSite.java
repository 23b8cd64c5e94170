package dev.headrace.server.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Locale;

/**
 * Keeps web pages from changing anything through their visitor's browser, which can reach a node on loopback. A browser
 * puts Origin on every write and no page can forge or omit it; other programs send neither header, and pass.
 * A site that points its own name at the node is for {@link ExpectedHosts}.
 */
final class CrossSite {
    private CrossSite() {}

    static void check(HttpHeaders headers) {
        String site = headers.get("sec-fetch-site");
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        if (site == null && origin == null) {
            return;
        }
        String host = headers.get(HttpHeaderNames.HOST, "").toLowerCase(Locale.ROOT);
        boolean ownSite = site == null || site.equals("same-origin") || site.equals("none");
        boolean ownOrigin = origin == null
                || origin.equalsIgnoreCase("http://" + host)
                || origin.equalsIgnoreCase("https://" + host);
        if (!ownSite || !ownOrigin) {
            throw new Problem(
                    HttpResponseStatus.FORBIDDEN,
                    "CROSS_SITE_REQUEST",
                    "A web page of another site may not change this cluster. Use the headrace command, or a program"
                            + " other than a browser. A proxy must pass the Host header on as it came.");
        }
    }
}
