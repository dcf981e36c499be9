package rfb

// VeNCrypt wraps the rest of the connection in TLS. Only its X.509 subtypes are
// spoken: the others use anonymous key exchange, which stops nobody in the middle.

import (
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
)

const (
	securityVeNCrypt = 19

	subtypeX509None     = 260
	subtypeX509Password = 261
)

var vencryptVersion = []byte{0, 2}

// offerTLS is a server's half, with the security type that is to follow inside.
func (s *stream) offerTLS(config *tls.Config, inner byte) error {
	subtype := uint32(subtypeX509None)
	if inner == securityPassword {
		subtype = subtypeX509Password
	}
	if err := s.write(vencryptVersion); err != nil {
		return err
	}
	version, err := s.take(len(vencryptVersion))
	if err != nil {
		return err
	}
	if !slices.Equal(version, vencryptVersion) {
		return errors.Join(fmt.Errorf("got VeNCrypt %d.%d, expected 0.2", version[0], version[1]), s.write([]byte{0xff}))
	}
	const versionAccepted, subtypeCount = 0, 1
	if err := s.write(be.AppendUint32([]byte{versionAccepted, subtypeCount}, subtype)); err != nil {
		return err
	}
	chosen, err := s.uint32()
	if err != nil {
		return err
	}
	if err := s.write([]byte{flag(chosen == subtype)}); err != nil {
		return err
	}
	if chosen != subtype {
		return fmt.Errorf("got VeNCrypt subtype %d, expected %d", chosen, subtype)
	}
	return s.encrypt(tls.Server(s.conn, config))
}

// requestTLS is a client's half. It returns the security types that the server takes inside.
func (s *stream) requestTLS(config *tls.Config, password string) (offered []byte, _ error) {
	version, err := s.take(len(vencryptVersion))
	if err != nil {
		return nil, err
	}
	if slices.Compare(version, vencryptVersion) < 0 {
		return nil, fmt.Errorf("got VeNCrypt %d.%d, expected 0.2", version[0], version[1])
	}
	if err := s.write(vencryptVersion); err != nil {
		return nil, err
	}
	if refused, err := s.uint8(); err != nil || refused != 0 {
		return nil, errors.Join(errors.New("the server does not take VeNCrypt 0.2"), err)
	}
	count, err := s.uint8()
	subtypes := map[uint32]byte{subtypeX509None: securityNone, subtypeX509Password: securityPassword}
	for ; count > 0 && err == nil; count-- {
		var subtype uint32
		if subtype, err = s.uint32(); subtypes[subtype] != 0 {
			offered = append(offered, subtypes[subtype])
		}
	}
	if err != nil {
		return nil, err
	}
	if len(offered) == 0 {
		return nil, errors.New("the server offers VeNCrypt with neither X509None nor X509Vnc")
	}
	inner, err := chooseSecurity(offered, password)
	if err != nil {
		return nil, err
	}
	if err := s.write(be.AppendUint32(nil, subtypeX509None+uint32(flag(inner == securityPassword)))); err != nil {
		return nil, err
	}
	if accepted, err := s.uint8(); err != nil || accepted == 0 {
		return nil, errors.Join(errors.New("the server could not start TLS"), err)
	}
	return offered, s.encrypt(tls.Client(s.conn, config))
}

func (s *stream) encrypt(secured *tls.Conn) error {
	// Whoever is in the middle could have put these there.
	if s.Buffered() > 0 {
		return errors.New("got bytes in the clear where TLS should begin")
	}
	if err := secured.Handshake(); err != nil {
		return fmt.Errorf("TLS: %w", err)
	}
	s.conn = secured
	s.Reset(secured)
	return nil
}
