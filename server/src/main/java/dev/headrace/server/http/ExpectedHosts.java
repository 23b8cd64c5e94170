package dev.headrace.server.http;

import dev.headrace.cluster.settings.Setting;
import dev.headrace.protocol.Text;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.NetUtil;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The names by which a node may be called. A web site can point a name of its own at the node, after which its
 * visitor's browser takes the two for one origin and lets the page read and write. Only the Host header gives that away.
 * An IP address and {@code localhost} are no site's to point.
 */
public final class ExpectedHosts {
    private static final Pattern ALLOWED = Pattern.compile("\\*|(\\*\\.)?[A-Za-z0-9_][A-Za-z0-9._-]*");
    private static final Pattern PORT = Pattern.compile(":[0-9]*$");

    public static final Setting<List<String>> SETTING = Setting.ofList(
                    "http.allowed.hosts",
                    List.of(),
                    List.of(),
                    "Names that HTTP answers to, such as a proxy's or a Kubernetes Service's, besides localhost, IP"
                            + " addresses and those that the node advertises.")
            .allowing(
                    names -> names.stream().allMatch(ALLOWED.asMatchPredicate()),
                    "host names with no scheme or port, separated by commas; *.NAME for all below one, or * for any");

    private final List<String> names;

    public ExpectedHosts(Collection<String> names) {
        this.names = names.stream().map(ExpectedHosts::plain).toList();
    }

    /** A request with no Host passes: it is not a browser's. */
    void check(HttpHeaders headers) {
        for (String host : headers.getAll(HttpHeaderNames.HOST)) {
            String name = plain(PORT.matcher(host).replaceFirst(""));
            if (!expects(name)) {
                throw new Problem(
                        HttpResponseStatus.FORBIDDEN,
                        "UNEXPECTED_HOST",
                        "This node does not answer to the name " + Text.quote(name) + ". Call it by the name that it"
                                + " advertises or by an IP address, or add this one to its setting " + SETTING + ".");
            }
        }
    }

    private boolean expects(String name) {
        return name.equals("localhost")
                || NetUtil.isValidIpV4Address(name)
                || NetUtil.isValidIpV6Address(name)
                || names.stream()
                        .anyMatch(each -> each.startsWith("*") ? name.endsWith(each.substring(1)) : name.equals(each));
    }

    private static String plain(String name) {
        return (name.endsWith(".") ? name.substring(0, name.length() - 1) : name).toLowerCase(Locale.ROOT);
    }
}
