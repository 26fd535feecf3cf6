use crate::project::map;

#[test]
fn spring_joins_constants_interfaces_and_the_context_path() {
    map(r#"
--- src/main/resources/application.properties
server.servlet.context-path=/post
--- src/main/java/org/mail/Paths.java
package org.mail;
public interface Paths { String API = "/api"; String ONE = "/{id}"; }
--- src/main/java/org/mail/web/LetterApi.java
package org.mail.web;
import org.springframework.web.bind.annotation.*;
interface LetterApi { @DeleteMapping("/{id}") void burn(); }
--- src/main/java/org/mail/web/Letters.java
package org.mail.web;
import static org.mail.Paths.ONE;
import org.mail.*;
import org.springframework.web.bind.annotation.*;
@RestController
@RequestMapping(path = Paths.API + Letters.OWN)
public class Letters implements LetterApi {
    static final String OWN = "/letters";
    @GetMapping({"", ONE}) String read() { return ""; }
    @RequestMapping(value = "send", method = {RequestMethod.PUT, POST}) void send() {}
    @RequestMapping("/any") void any() {}
    @MessageMapping("/socket") void socket() {}
}
--- src/main/java/org/mail/Client.java
import org.springframework.web.bind.annotation.GetMapping;
@FeignClient("remote") interface Client { @GetMapping("/remote") String get(); }
--- src/main/java/org/mail/Stamp.java
import jakarta.persistence.*;
@MappedSuperclass class Priced {}
@Entity public class Stamp extends Priced {}
"#)
    .routes(
        "GET /post/api/letters, GET /post/api/letters/{id}, PUT /post/api/letters/send
        POST /post/api/letters/send, ANY /post/api/letters/any, DELETE /post/api/letters/{id}",
    )
    .controllers("Letters")
    .models("jpa Stamp");
}
