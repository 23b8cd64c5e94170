package dev.headrace.server.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.NetUtil;
import java.util.Locale;

/**
 * Keeps web pages from changing anything through their visitor's browser, which can reach a node on loopback. A browser
 * puts Origin on every write and no page can forge or omit it; other programs send neither header, and pass.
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
            throw refusal("A web page of another site may not change this cluster.");
        }
        // A site can point its own name at this node, after which the browser takes the two for one origin.
        String name = host.replaceFirst(":[0-9]+$", "");
        if (!name.equals("localhost") && !NetUtil.isValidIpV4Address(name) && !NetUtil.isValidIpV6Address(name)) {
            throw refusal("A browser may change this cluster only at localhost or an IP address.");
        }
    }

    private static Problem refusal(String cause) {
        return new Problem(
                HttpResponseStatus.FORBIDDEN,
                "CROSS_SITE_REQUEST",
                cause + " Use the headrace command, or a program other than a browser.");
    }
}
