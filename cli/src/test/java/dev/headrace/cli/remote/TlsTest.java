package dev.headrace.cli.remote;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;

class TlsTest {
    /** Kafka's clients go on to the advertised address, so the name at fault may be one that the user never gave. */
    @Test
    void aNameThatTheCertificateLacksMayBeTheAdvertisedOne() {
        String reason = "No subject alternative names matching IP address 127.0.0.1 found";

        assertThat(Tls.explain(new SSLException(reason, new CertificateException(reason))))
                .contains(reason, "--server", "--advertise");
    }
}
