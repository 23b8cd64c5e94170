package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.KafkaBroker;
import dev.headrace.systemtests.harness.LoopbackCertificate;
import dev.headrace.systemtests.harness.Ports;
import java.util.Map;

/** A second listener, with TLS, on a broker that has not been launched. The harness keeps to the plain one. */
final class TlsListener implements AutoCloseable {
    /** The Java client's first choice. Left to choose, the two brokers might not use the same. */
    private static final String CIPHER = "TLS_AES_256_GCM_SHA384";

    private final LoopbackCertificate certificate = new LoopbackCertificate();
    private final Ports ports = new Ports();
    private final int port = ports.reserve();

    TlsListener(Broker broker) {
        if (broker instanceof KafkaBroker kafka) {
            String clients = "PLAINTEXT://" + kafka.bootstrap() + ",SSL://" + address();
            kafka.set("listeners", clients + ",CONTROLLER://" + kafka.controllerAddress());
            kafka.set("advertised.listeners", clients);
            kafka.set("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,SSL:SSL,CONTROLLER:PLAINTEXT");
            kafka.set("ssl.keystore.type", "PKCS12");
            certificate.brokerSettings().forEach(kafka::set);
        } else {
            var headrace = (HeadraceBroker) broker;
            headrace.addOptions("--listener", "name=tls,port=" + port);
            certificate.brokerSettings().forEach((name, value) -> headrace.set("listener.name.tls." + name, value));
        }
    }

    private String address() {
        return Ports.LOOPBACK + ":" + port;
    }

    Map<String, Object> clientSettings() {
        return Map.of(
                "bootstrap.servers",
                address(),
                "security.protocol",
                "SSL",
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                certificate.authority().toString(),
                "ssl.cipher.suites",
                CIPHER);
    }

    @Override
    public void close() {
        ports.close();
        certificate.close();
    }
}
