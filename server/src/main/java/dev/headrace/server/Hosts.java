package dev.headrace.server;

import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks the hosts in a node's options: those that it binds, and those that it gives to others. */
final class Hosts {
    static final int MAX_PORT = 65_535;

    private static final Pattern ANY_ADDRESS = Pattern.compile("[0.:]+");
    private static final Pattern HOST = Pattern.compile("[A-Za-z0-9._:%-]{1,253}");

    private Hosts() {}

    static InetAddress resolve(String option, String bind) throws StartupException {
        try {
            return InetAddress.getByName(bind);
        } catch (UnknownHostException e) {
            throw new StartupException(
                    option + " " + Text.quote(bind) + " does not resolve; give an address of this machine", e);
        }
    }

    static Endpoint advertised(String option, @Nullable Endpoint given, InetAddress bound) throws StartupException {
        if (given == null) {
            return new Endpoint(bound.isAnyLocalAddress() ? hostName(option) : bound.getHostAddress(), 0);
        }
        checkReachable(option, given);
        return given;
    }

    static void checkReachable(String option, Endpoint given) throws StartupException {
        if (ANY_ADDRESS.matcher(given.host()).matches()
                || !HOST.matcher(given.host()).matches()
                || given.port() < 0
                || given.port() > MAX_PORT) {
            throw new StartupException(option + " " + Text.quote(given.toString())
                    + " is nothing that others can connect to; give a machine's name or address");
        }
    }

    private static String hostName(String option) throws StartupException {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            throw new StartupException("This machine's name does not resolve; give " + option, e);
        }
    }
}
