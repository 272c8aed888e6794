program heat
  real(8) :: u(5) = [0, -8, 16, 0, 0]
  integer :: t
  do t = 1, 2
    u(2:4) = (u(1:3) + u(3:5)) / 2
  end do
  where (u < 0) u = 0
  print '(f5.1)', sum(u * u)
end program
