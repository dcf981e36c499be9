package rfb

import (
	"crypto/des"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
)

// ErrAuthentication is the cause when a password is wrong or missing.
var ErrAuthentication = errors.New("authentication failed")

// The minor versions of RFB 3 (7.1.1).
const (
	version33 = 3
	version37 = 7
	version38 = 8
)

// Security types (7.1.2) and results (7.1.3).
const (
	securityNone     = 1
	securityPassword = 2

	resultOK     = 0
	resultFailed = 1

	challengeSize = 16
)

var versionLine = regexp.MustCompile(`^RFB (\d{3})\.(\d{3})\n$`)

func (s stream) write(bytes []byte) error {
	_, err := s.conn.Write(bytes)
	return err
}

func (s stream) writeVersion(minor int) error {
	return s.write(fmt.Appendf(nil, "RFB 003.%03d\n", minor))
}

// readVersion returns the version to speak with the peer.
func (s stream) readVersion() (int, error) {
	line, err := s.take(len("RFB 003.008\n"))
	if err != nil {
		return 0, fmt.Errorf("reading the version: %w", err)
	}
	match := versionLine.FindSubmatch(line)
	if match == nil || string(line) < "RFB 003.003" {
		return 0, fmt.Errorf("got %q, expected RFB version 3.3 or later", line)
	}
	major, _ := strconv.Atoi(string(match[1]))
	minor, _ := strconv.Atoi(string(match[2]))
	switch {
	case major > 3 || minor >= version38:
		return version38, nil
	case minor == version37:
		return version37, nil
	}
	return version33, nil
}

// answerChallenge is VNC authentication (7.2.2): DES, keyed by the first eight
// bytes of the password with the bits of each reversed.
func answerChallenge(challenge []byte, password string) []byte {
	var key [des.BlockSize]byte
	for index := range copy(key[:], password) {
		key[index] = bits.Reverse8(key[index])
	}
	cipher, _ := des.NewCipher(key[:]) // fails only for another key size
	answer := make([]byte, challengeSize)
	cipher.Encrypt(answer, challenge)
	cipher.Encrypt(answer[des.BlockSize:], challenge[des.BlockSize:])
	return answer
}

// admitClient is a server's half of the version and security handshakes.
func (s *stream) admitClient(config ServerConfig) error {
	if err := s.writeVersion(version38); err != nil {
		return err
	}
	version, err := s.readVersion()
	if err != nil {
		return err
	}
	security := byte(securityPassword)
	if config.Password == "" {
		security = securityNone
	}
	switch {
	case config.TLS == nil:
		err = s.offerSecurity(version, security)
	case version == version33:
		const cause = "TLS is required, which needs RFB 3.7 or later"
		err = errors.Join(errors.New(cause), s.write(appendText(be.AppendUint32(nil, 0), cause)))
	default:
		if err = s.offerSecurity(version, securityVeNCrypt); err == nil {
			err = s.offerTLS(config.TLS, security)
		}
	}
	if err == nil && security == securityPassword {
		err = s.checkPassword(version, config)
	}
	if err != nil || security == securityNone && version < version38 && config.TLS == nil {
		return err
	}
	return s.write(be.AppendUint32(nil, resultOK))
}

func (s stream) offerSecurity(version int, security byte) error {
	if version == version33 {
		return s.write(be.AppendUint32(nil, uint32(security)))
	}
	if err := s.write([]byte{1, security}); err != nil {
		return err
	}
	chosen, err := s.uint8()
	if err == nil && chosen != security {
		return s.turnAway(version, fmt.Errorf("got security type %d, expected %d", chosen, security))
	}
	return err
}

func (s stream) checkPassword(version int, config ServerConfig) error {
	challenge := make([]byte, challengeSize)
	rand.Read(challenge)
	if err := s.write(challenge); err != nil {
		return err
	}
	answer, err := s.take(challengeSize)
	if err != nil {
		return err
	}
	correct := subtle.ConstantTimeCompare(answer, answerChallenge(challenge, config.Password)) == 1
	if config.Attempt != nil {
		if err := config.Attempt(correct); err != nil {
			return s.turnAway(version, err)
		}
	}
	if !correct {
		return s.turnAway(version, ErrAuthentication)
	}
	return nil
}

// turnAway tells a client of the cause, if it still listens, and returns it.
func (s stream) turnAway(version int, cause error) error {
	result := be.AppendUint32(nil, resultFailed)
	if version == version38 {
		result = appendText(result, cause.Error())
	}
	_ = s.write(result)
	return cause
}

// logIn is a client's half of the version and security handshakes.
func (s *stream) logIn(config ClientConfig) (open bool, _ error) {
	version, err := s.readVersion()
	if err != nil {
		return false, err
	}
	if err := s.writeVersion(version); err != nil {
		return false, err
	}
	offered, err := s.readSecurityTypes(version)
	if err != nil {
		return false, err
	}
	if open = slices.Contains(offered, securityNone); config.TLS != nil {
		if version == version33 || !slices.Contains(offered, securityVeNCrypt) {
			return false, fmt.Errorf("got security types %v, expected VeNCrypt (19), since TLS is required", offered)
		}
		if err := s.write([]byte{securityVeNCrypt}); err != nil {
			return false, err
		}
		if offered, err = s.requestTLS(config.TLS, config.Password); err != nil {
			return false, err
		}
	}
	security, err := chooseSecurity(offered, config.Password)
	if err != nil {
		return false, err
	}
	if version > version33 && config.TLS == nil {
		if err := s.write([]byte{security}); err != nil {
			return false, err
		}
	}
	if security == securityPassword {
		challenge, err := s.take(challengeSize)
		if err != nil {
			return false, err
		}
		if err := s.write(answerChallenge(challenge, config.Password)); err != nil {
			return false, err
		}
	} else if version < version38 && config.TLS == nil {
		return true, nil
	}
	return open || slices.Contains(offered, securityNone), s.readSecurityResult(version)
}

func (s stream) readSecurityTypes(version int) ([]byte, error) {
	if version == version33 {
		security, err := s.uint32()
		if err != nil || security != 0 {
			return []byte{byte(min(security, 0xff))}, err
		}
	} else {
		count, err := s.uint8()
		if err != nil {
			return nil, err
		}
		if count != 0 {
			return s.take(int(count))
		}
	}
	reason, err := s.text()
	if err != nil {
		return nil, fmt.Errorf("the server refused the connection: %w", err)
	}
	return nil, fmt.Errorf("the server refused the connection: %q", reason)
}

func chooseSecurity(offered []byte, password string) (byte, error) {
	takesPassword := slices.Contains(offered, securityPassword)
	switch {
	case takesPassword && password != "":
		return securityPassword, nil
	case slices.Contains(offered, securityNone):
		return securityNone, nil
	case takesPassword:
		return 0, fmt.Errorf("%w: the server wants a password and none is set", ErrAuthentication)
	case slices.Contains(offered, securityVeNCrypt):
		return 0, fmt.Errorf("got security types %v: the server wants TLS, and no certificate to trust is set", offered)
	}
	return 0, fmt.Errorf("got security types %v, expected None (1) or VNC password (2)", offered)
}

func (s stream) readSecurityResult(version int) error {
	result, err := s.uint32()
	if err != nil || result == resultOK {
		return err
	}
	if version == version38 {
		if reason, err := s.text(); err == nil {
			return fmt.Errorf("%w: the server said %q", ErrAuthentication, reason)
		}
	}
	return ErrAuthentication
}
