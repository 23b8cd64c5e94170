package dev.headrace.cli.tls;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** The names and addresses by which clients may reach one node. The first is the one that it advertises. */
record NodeNames(List<String> all) {
    private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "::1");
    private static final int MAX_COMMON_NAME_CHARS = 64;

    /** With ".pem", it must make a file's name. */
    private static final int MAX_NAME_CHARS = 251;

    private static final String LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";
    private static final Pattern HOST_NAME = Pattern.compile("(?![0-9.]+$)" + LABEL + "(\\." + LABEL + ")*");
    private static final Pattern ADDRESS_CHARS = Pattern.compile("[0-9a-f.:]+");

    static NodeNames parse(String argument) {
        List<String> names = List.of(argument.toLowerCase(Locale.ROOT).split(",", -1));
        for (String name : names) {
            if (name.length() > MAX_NAME_CHARS || !(HOST_NAME.matcher(name).matches() || isAddress(name))) {
                throw Failure.usage(Text.quote(name)
                        + " is nothing that others can connect to. Give a machine's name or address, without a port.");
            }
        }
        return new NodeNames(names);
    }

    private static boolean isAddress(String name) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(name);
        return ADDRESS_CHARS.matcher(name).matches() && address != null && !address.isAnyLocalAddress();
    }

    String host() {
        return all.get(0);
    }

    /** As an option that may also have a port takes it. */
    String asEndpoint() {
        return host().contains(":") ? "[" + host() + "]" : host();
    }

    String asFileName() {
        return host().replace(':', '_');
    }

    boolean isLoopback() {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host());
        return address == null ? host().equals("localhost") : address.isLoopbackAddress();
    }

    X500Principal subject() {
        return new X500Principal("CN=" + host().substring(0, Math.min(host().length(), MAX_COMMON_NAME_CHARS)));
    }

    /** Loopback is among them, so that commands work on the node's own machine without {@code --server}. */
    List<String> certified() {
        return Stream.concat(all.stream(), LOOPBACK.stream()).distinct().toList();
    }
}
