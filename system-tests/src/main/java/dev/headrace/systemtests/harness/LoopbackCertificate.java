package dev.headrace.systemtests.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A key and a self-signed certificate for brokers on loopback, from the JDK's keytool. Closing it removes the files. */
public final class LoopbackCertificate implements AutoCloseable {
    private static final String PASSWORD = "scratch";

    private final Scratch scratch = new Scratch("certificate");
    private final Path keystore = scratch.path().resolve("broker.p12");

    public LoopbackCertificate() {
        String names = "san=ip:" + Ports.LOOPBACK + ",dns:localhost";
        keytool("-genkeypair", "-keyalg", "EC", "-groupname", "secp256r1", "-dname", "CN=broker", "-ext", names);
        keytool("-exportcert", "-rfc", "-file", authority().toString());
    }

    private void keytool(String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Checkout.java().resolveSibling("keytool").toString());
        command.addAll(List.of(arguments));
        command.addAll(List.of("-alias", "broker", "-keystore", keystore.toString(), "-storepass", PASSWORD));
        Processes.run(new ProcessBuilder(command), "").requireSuccess();
    }

    /** What gives either kind of broker this key. */
    public Map<String, String> brokerSettings() {
        return Map.of("ssl.keystore.location", keystore.toString(), "ssl.keystore.password", PASSWORD);
    }

    /** The PEM file that clients trust. */
    public Path authority() {
        return scratch.path().resolve("authority.pem");
    }

    @Override
    public void close() {
        scratch.close();
    }
}
